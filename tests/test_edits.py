import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorax import sdk

OURS = {"type": "command", "command": "/home/memorax-hook x"}
THEIRS = {"type": "command", "command": "theirs"}


def hooks(path, **options):
    return sdk.CommandHooks(path, {"Stop": OURS, "Start": OURS}, "memorax-hook", **options)


scalars = st.none() | st.booleans() | st.integers() | st.text('a"\\/*,{}[]é\u2028')
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text("ab"), inner), max_leaves=8
)
groups = st.lists(st.just({"hooks": [THEIRS]}), min_size=1, max_size=2)
documents = st.fixed_dictionaries(
    {"other": values},
    optional={
        "hooks": st.dictionaries(st.sampled_from(["Stop", "Else"]), groups, min_size=1),
        "z": values,
    },
)


@given(documents, st.sampled_from([None, 0, 2, "\t"]), st.booleans())
def test_removing_hooks_restores_any_settings_exactly(tmp_path_factory, document, indent, jsonc):
    edit = hooks(tmp_path_factory.getbasetemp() / "absent.json", jsonc=jsonc)
    text = json.dumps(document, indent=indent, ensure_ascii=False)

    added = edit.added(text)

    assert json.loads(added)["hooks"]["Stop"][-1] == {"hooks": [OURS]}
    assert edit.added(added) == added
    assert edit.removed(added) == text


def test_comments_and_trailing_commas_survive_where_the_client_allows_them(tmp_path):
    text = '// top\n{\n  "url": "http://x", /* why */\n  "hooks": {"Stop": [1, ], // last\n},\n}\n'
    edit = hooks(tmp_path / "s.jsonc", jsonc=True)

    assert "/* why */" in edit.added(text)
    assert edit.removed(edit.added(text)) == text
    with pytest.raises(sdk.Unreadable, match="line 1"):
        hooks(tmp_path / "s.json").added(text)


def test_a_handler_that_the_user_put_into_our_group_stays(tmp_path):
    text = json.dumps({"hooks": {"Stop": [{"hooks": [OURS, THEIRS]}]}})

    removed = hooks(tmp_path / "s.json").removed(text)

    assert json.loads(removed) == {"hooks": {"Stop": [{"hooks": [THEIRS]}]}}


def test_an_outdated_handler_is_updated_where_it_stands(tmp_path):
    old = {"hooks": [{"command": "/old/memorax-hook"}]}
    text = json.dumps({"hooks": {"Stop": [old, {"hooks": [THEIRS]}], "Dropped": [old]}})

    events = json.loads(hooks(tmp_path / "s.json").added(text))["hooks"]

    assert events == {
        "Stop": [{"hooks": [OURS]}, {"hooks": [THEIRS]}],
        "Start": [{"hooks": [OURS]}],
    }


@pytest.mark.parametrize("text", ["[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}'])
def test_settings_of_another_shape_are_refused(tmp_path, text):
    with pytest.raises(sdk.Unreadable, match="line 1"):
        hooks(tmp_path / "s.json").added(text)


def test_a_file_keeps_its_symlink_mode_byte_order_mark_and_line_ends(tmp_path):
    original = b'\xef\xbb\xbf{\r\n  "model": "opus"\r\n}\r\n'
    real, link = tmp_path / "dotfile.json", tmp_path / "settings.json"
    real.write_bytes(original)
    real.chmod(0o640)
    link.symlink_to(real)

    hooks(link).apply()
    assert hooks(real).is_applied()
    hooks(link).undo()

    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_bytes()) == (
        True,
        0o640,
        original,
    )


@given(st.text("ab#\n "))
def test_removing_a_marked_block_restores_any_text_exactly(tmp_path_factory, text):
    edit = sdk.MarkedBlock(tmp_path_factory.getbasetemp() / "absent", "ours = 1", "memorax")

    assert "\nours = 1\n" in edit.added(text)
    assert edit.added(edit.added(text)) == edit.added(text)
    assert edit.removed(edit.added(text)) == text


def test_a_managed_file_never_replaces_or_removes_a_strangers(tmp_path):
    edit = sdk.ManagedFile(tmp_path / "plugin.js", "// memorax", "memorax")
    edit.path.write_text("theirs")

    with pytest.raises(sdk.Unreadable, match="not written by MemoraX"):
        edit.apply()
    edit.undo()

    assert edit.path.read_text() == "theirs"
