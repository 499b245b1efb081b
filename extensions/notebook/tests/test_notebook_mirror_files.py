import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from memorax_notebook.mirror import index, parts
from memorax_notebook.mirror.folder import Folder, file_name, parsed
from memorax_notebook.mirror.front_matter import Markdown

TASK = "---\nkind: task\nstatus: In Progress\ntags:\n- a\n- B\n---\n\n# Ship it\n\nSoon.\n"
titles = st.text("ab 数据库迁移🙂[]()<>`\n\u2028", min_size=1, max_size=90)


def pointers(names):
    return [
        index.Pointer(path=f"笔记-{n}.md", title=name, hook=name[::-1], type=parts.TYPES[n % 4])
        for n, name in enumerate(names)
    ]


@settings(max_examples=25)
@given(
    st.lists(titles, min_size=1, max_size=3),
    st.integers(0, 130),
    st.sampled_from([0, 3, 150, 197, 199, 260]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_index_keeps_its_limits_and_all_prose(tmp_path_factory, names, times, lines, newline):
    root, wanted = tmp_path_factory.mktemp("index"), pointers(names * times)
    prose = [f"第{n}行 " + "字" * 30 for n in range(lines)]
    (root / "MEMORY.md").write_bytes("".join(line + newline for line in prose).encode())

    index.update(Folder.scan(root), wanted, (), ())

    content = (root / "MEMORY.md").read_bytes()
    text = content.decode()
    assert len(content) <= 25_600
    assert len(text.splitlines()) <= 200
    shown = [target for target in index.targets_in(text) if target.startswith("笔记")]
    assert set(shown) == {pointer.path for pointer in wanted[: len(shown)]}
    assert len(shown) == len(wanted) or f"> {len(wanted) - len(shown)} more" in text
    assert set(prose) <= {line for p in root.rglob("*.md") for line in p.read_text().split("\n")}
    index.update(Folder.scan(root), wanted, (), ())
    assert (root / "MEMORY.md").read_bytes() == content


def test_prose_typed_among_the_pointers_is_kept(tmp_path):
    path = tmp_path / "MEMORY.md"
    written = index.update(Folder.scan(tmp_path), pointers(["one", "two"]), (), ())
    path.write_text(path.read_text().replace("## feedback", "Ask Ines.\n## feedback"))

    index.update(Folder.scan(tmp_path), pointers(["one"]), (), written)

    assert path.read_text().startswith("# Memory index\n\nAsk Ines.\n<!-- memorax:begin")
    assert "two" not in path.read_text()


@settings(max_examples=60)
@given(st.sampled_from(["note", "fact"]), st.text(min_size=1), st.text().map(str.split))
def test_any_text_comes_back_from_its_file(kind, text, words):
    wanted = {"text": parts.normalised(kind, f"x{text}"), "description": " ".join(["x", *words])}

    content = parts.with_parts(Markdown().setting({"kind": kind}), "x.md", wanted).encode()

    assert parsed("x.md", content).parts == wanted
    front = yaml.safe_load(content.decode().split("---\n")[1])
    assert front["description"] == wanted["description"]


@pytest.mark.parametrize(
    "text",
    [
        TASK,
        TASK.replace("# ", "#\xa0"),
        "\ufeff" + TASK,
        TASK.replace("\n", "\r\n"),
        TASK.replace("\n", "\r"),
        "\n" + TASK,
    ],
)
def test_a_file_is_read_however_it_was_saved(text):
    assert parsed("x.md", text.encode()).parts == {
        "text": "Ship it\n\nSoon.",
        "status": "in_progress",
        "tags": ["a", "b"],
    }


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("a: &a [x, x]\nb: [*a, *a]", "line 2, in its front matter, has a YAML alias"),
        ("a: !!python/name:os.getcwd ''", "a tag"),
        ("a: " + "[" * 20_000, "deep nesting"),
        ("a: " + "x" * 40_000, "over 32,000 characters"),
        ('a: b\ndescription: "open', "line 3, in its front matter, is not valid YAML"),
        ("a: b\na: c", "repeats a key"),
        ("just words", "is not `key: value`"),
        ("kind: task\nstatus: soon", "'soon' is no status"),
        ("kind: task\ndue: 01/02/2027", "not one certain day"),
        ("kind: task\ndue: tomorrow", "not one certain day"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_or_hostile_front_matter_is_refused_with_its_cause(front, cause):
    assert cause in str(parsed("x.md", f"---\n{front}\n---\nText".encode()).refusal)


def test_a_file_in_another_encoding_is_refused():
    for encoding in ("utf-16", "utf-16-le"):
        assert "not UTF-8" in str(parsed("x.md", TASK.encode(encoding)).refusal)


def test_names_are_portable_and_never_a_clients_instructions():
    assert file_name("../Café: 数据库/迁移?", "id", set()) == "café-数据库-迁移.md"
    assert len(file_name("数" * 500, "id", set()).encode()) < 130
    for title in ("CON", "Memory", "AGENTS", "???", "taken"):
        assert "-" in file_name(title, "id", {"taken"})


def test_quoted_values_are_written_and_read_as_yaml_does():
    for character in map(chr, range(1, 256)):
        for text in (f"{character}A b", f"A{character} b", f"A  b{character}"):
            content = Markdown().setting({"key": text}).encode()
            quoted = yaml.safe_dump(text, default_style='"', allow_unicode=True).strip()

            assert content.decode() == f"---\nkey: {quoted}\n---\n"
            assert Markdown.parse(content).fields == {"key": text}
