"""Small constructed sessions in the shapes that users have, imported and replayed through hooks.

A case's `expected.json` lists words: `present` in an active memory, `absent` from all, held by
exactly one (`once`), never together (`apart`), only in `finished` or `unfinished` turns, or
`inactive`. `history` places records in the home; `remote` and `off` prepare the repository.
"""

import json
from pathlib import Path

import pytest
import zstandard

from tests.support.claude_session import ClaudeSession

CASES = sorted((Path(__file__).parent / "samples/field").iterdir())


class Case:
    def __init__(self, folder, product):
        self.folder, self.product = folder, product
        self.expected = json.loads((folder / "expected.json").read_text())

    def local(self, text):
        text = text.replace("/home/dev/project", str(self.product.cwd))
        return text.replace("/home/dev", str(self.product.user_home))

    def place(self, name, path, lines=None):
        text = self.local((self.folder / name).read_text())
        content = "".join(text.splitlines(True)[:lines]).encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zstandard.compress(content) if path.suffix == ".zst" else content)
        return path

    def replay(self):
        for line in (self.folder / "hooks.jsonl").read_text().splitlines():
            hook = json.loads(self.local(line))
            if hook["lines"]:
                self.place(hook["record"], Path(hook["payload"]["transcript_path"]), hook["lines"])
            self.product.relay(hook["client"], hook["payload"])
            self.product.settle()

    def check(self, *export_options):
        def holding(word, among):
            return [m for m in among if word.lower() in said(m)]

        def said(memory):
            return " ".join(memory.get(key, "") for key in ("text", "user", "assistant")).lower()

        memories = self.product.export(*export_options)
        active = [memory for memory in memories if memory["status"] == "active"]
        finished = [memory for memory in memories if memory.get("outcome") != "unfinished"]
        rules = {
            "present": lambda word: holding(word, active),
            "absent": lambda word: not holding(word, memories),
            "once": lambda word: len(holding(word, active)) == 1,
            "apart": lambda pair: not holding(pair[0], holding(pair[1], memories)),
            "finished": lambda word: holding(word, finished),
            "unfinished": lambda word: not holding(word, finished),
            "inactive": lambda word: not holding(word, [*active, *self.product.search(word)]),
        }
        broken = [
            (n, w) for n, rule in rules.items() for w in self.expected.get(n, ()) if not rule(w)
        ]
        assert broken == [], memories


def cases(key=None, *, with_file=""):
    def has(folder):
        keys = {"history", "prompt"} & set(json.loads((folder / "expected.json").read_text()))
        return keys == ({key} - {None}) and (folder / with_file).exists()

    return pytest.mark.parametrize("folder", list(filter(has, CASES)), ids=lambda path: path.name)


@cases()
def test_an_imported_record_keeps_what_was_said(memorax, folder, tmp_path):
    case = Case(folder, memorax)
    [name] = [name for name in ("record.jsonl", "export.json") if (folder / name).exists()]

    memorax.run("import", "--client", case.expected["client"], case.place(name, tmp_path / name))

    case.check()


@pytest.mark.slow
@cases(with_file="hooks.jsonl")
def test_hooks_keep_what_was_said(fresh, folder):
    case = Case(folder, fresh)
    fresh.run("start")

    case.replay()

    case.check()


@pytest.mark.slow
@cases("history")
def test_an_imported_history_keeps_what_was_said(fresh, repo, folder):
    case = Case(folder, fresh)
    fresh.run("start")
    if remote := case.expected.get("remote"):
        repo.git("remote", "add", "origin", remote)
        fresh.add("An earlier memory.")
    if is_off := case.expected.get("off"):
        fresh.run("off")
    for path, name in case.expected["history"].items():
        case.place(name, fresh.user_home / path)
    clients = dict.fromkeys(path.split("/")[0].strip(".") for path in case.expected["history"])

    for client in clients:
        fresh.run("import", "--client", client)

    case.check(*["--all"] * bool(is_off))


@cases("prompt")
def test_a_headless_run_is_not_where_we_left_off(memorax, folder):
    case = Case(folder, memorax)
    case.replay()

    told = ClaudeSession(memorax).context(case.expected["prompt"])

    assert [word for word in case.expected["present"] if word not in told] == []
    assert [word for word in case.expected["absent"] if word in told] == []


@pytest.mark.slow
def test_a_removed_worktree_obeys_a_rule_for_a_folder_above_its_repository(fresh, repo):
    case = Case(CASES[0].with_name("codex-removed-worktree"), fresh)
    repo.git("remote", "add", "origin", case.expected["remote"])
    fresh.configure(f'[[projects]]\npath = "{repo.path.parent}"\nmode = "off"\n')
    for path, name in case.expected["history"].items():
        case.place(name, fresh.user_home / path)

    imported = fresh.json("import", "--client", "codex", cwd=fresh.user_home)

    assert (imported["stored"], imported["sessions"]["withheld"]) == (0, 1)
