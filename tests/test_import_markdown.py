"""`memorax import --from markdown`."""

import json
import uuid

import pytest

from memorax.importers import markdown
from memorax.importers.markdown_notes import Document
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

RULE = "Invoice totals are rounded half up, because the tax office requires it"
QUESTION = "how are invoice totals rounded?"
GUIDE = """# CLAUDE.md

This file provides guidance to Claude Code when working with code in this repository.

@docs/more.md
<!-- a note to self -->

## Testing

Run the suite like this:

```sh
# not a heading
make test
```

Never:
- mock the database in a test
- sleep to wait for the queue
  - poll it instead

Languages
---------
- Go
- TypeScript

### Releasing
1. Tag the commit with a version.
2. Push the tag to the origin.

- [Deploys](deploys.md)

## Never push to main

## Data

Do none of the following.

- [Migrate](m.md) - on a Friday
* use the production database
"""
DECISION = """# 7. Use Postgres

Date: 2024-03-05

## Status

{}

## Context

Orders need transactions.

## Decision

We will use Postgres.
"""


def test_a_guide_is_split_where_a_reader_would_split_it():
    assert [note.text for note in Document(GUIDE).notes()] == [
        "Testing\nRun the suite like this:\n\n```sh\n# not a heading\nmake test\n```",
        "Testing\nNever:\nmock the database in a test",
        "Testing\nNever:\nsleep to wait for the queue\n  - poll it instead",
        "Languages\n- Go\n- TypeScript",
        "Languages › Releasing\n1. Tag the commit with a version.\n2. Push the tag to the origin.",
        "Never push to main",
        "Data\nDo none of the following.\n[Migrate](m.md) - on a Friday",
        "Data\nDo none of the following.\nuse the production database",
    ]


def test_a_decision_record_stays_whole_with_its_date_and_status(memorax, repo):
    repo.write({"adr/7.md": DECISION.format("Accepted"), "adr/.drafts/9.md": "A draft"})
    repo.write({"adr/3.md": DECISION.format("Superseded by 7").replace("Postgres", "Mongo")})

    memorax.run("import", "--from", "markdown", "adr")

    old, new = sorted(memorax.export(), key=lambda line: line["text"])
    assert (old["status"], new["status"]) == ("archived", "active")
    assert new["created_at"].startswith("2024-03-05")
    assert new["text"].startswith("7. Use Postgres\n")
    assert new["text"].endswith("Orders need transactions.\n\nDecision:\nWe will use Postgres.")


@pytest.mark.parametrize(
    "text",
    [
        DECISION.format(f"Superseded by [9. Use Mongo]({'0009-use-mongo' * 9}.md)"),
        DECISION.format("Accepted\n\nSuperseded by 9"),
        DECISION.format("Deprecated") + "\n\nMore on why.\n" * 700,
        "# 7\n\n|Date|2024-03-05|\n|-|-|\n| Status | Rejected |\n\n## Context\nA\n## Decision\nB",
    ],
    ids=["link", "later line", "long", "table"],
)
def test_a_decision_that_no_longer_holds_is_archived_however_that_is_written(tmp_path, text):
    (tmp_path / "7.md").write_text(text)

    (bundle,) = markdown.read(tmp_path / "7.md")

    assert {(each.status, each.created_at.year) for each in bundle.records} == {("archived", 2024)}


def test_a_committed_file_has_the_date_of_its_commit(memorax, repo):
    repo.write({"notes.md": RULE})
    repo.git("add", "notes.md")
    repo.git("commit", "-m", "Notes", "--date=2023-05-06T07:08:09Z")

    memorax.run("import", "--from", "markdown", "notes.md")

    assert memorax.export()[0]["created_at"].startswith("2023-05-06T07:08:09")


def test_it_can_be_previewed_repeated_and_taken_back_and_follows_its_file(memorax, repo):
    command = ("import", "--from", "markdown", "notes.md")
    repo.write({"notes.md": "Tea is at four\n\nDB_PASSWORD=Kelmo4471x opens the database"})
    shown = memorax.run(*command, "--dry-run").stdout
    assert "Tea is at four" in shown
    assert "Kelmo" not in shown
    assert memorax.texts() == []

    assert memorax.json(*command)["stored"] == memorax.json(*command)["unchanged"] == 2
    before = memorax.texts()
    assert "Kelmo" not in str(before)
    repo.write({"notes.md": "Tea is at five\n\nDB_PASSWORD=Kelmo4471x opens the database"})
    assert memorax.json(*command)["archived"] == 1
    assert sorted(memorax.texts()) == [before[1], "Tea is at five"]

    memorax.run("import", "--undo", "--yes")
    assert memorax.texts() == before
    repo.write({"notes.md": "Tea is at four"})
    assert memorax.json(*command)["archived"] == 1
    memorax.run("import", "--undo", "--yes")
    assert memorax.texts() == before
    memorax.run("import", "--undo", "--yes")
    assert memorax.texts() == []


def test_a_private_part_stays_out_though_it_reaches_over_several_notes(memorax, repo):
    repo.write({"notes.md": "Open\n\n<private>\n\n# Pay\n\nOne\n\nTwo\n\n</private>\n\nOpen too"})

    memorax.run("import", "--from", "markdown", "notes.md")

    assert memorax.texts() == ["Open", "Open too"]


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"CLAUDE.md": RULE}, ["codex"]),
        ({"AGENTS.md": RULE}, ["claude"]),
        ({"AGENTS.md": RULE, "CLAUDE.md": f"# CLAUDE.md\n\n{RULE}"}, []),
        ({"AGENTS.md": RULE, "CLAUDE.md": "@AGENTS.md"}, []),
        ({"AGENTS.md": RULE, "AGENTS.override.md": "Be brief"}, ["claude", "codex"]),
        ({"docs/billing.md": RULE}, ["claude", "codex"]),
    ],
)
def test_a_client_is_told_only_what_it_does_not_load_by_itself(memorax, repo, files, told):
    repo.commit("Add notes", files)
    memorax.run("import", "--from", "markdown", ".")

    for folder in (repo.path, repo.add_worktree("fix")):
        prompt = {"hook_event_name": "UserPromptSubmit", "session_id": uuid.uuid4().hex}
        prompt |= {"turn_id": "1", "cwd": str(folder), "transcript_path": None, "prompt": QUESTION}
        replies = {
            "claude": ClaudeSession(memorax, folder).ask(QUESTION),
            "codex": json.dumps(memorax.relay("codex", prompt)),
        }
        assert [client for client, reply in replies.items() if RULE in reply] == told
    assert [hit["text"] for hit in memorax.search(QUESTION)].count(RULE) == 1


def test_codexs_memories_go_to_the_projects_that_they_name(memorax, repo, tmp_path):
    other, off = (Repo.create(tmp_path / name).path for name in ("other", "off"))
    memorax.run("off", cwd=off)
    group = (
        "# Task Group: {0}\napplies_to: cwd={1}; reuse_rule=any\n\n## Reusable knowledge\n- {2}\n"
    )
    groups = [("Billing", f"{repo.path} and its worktrees", RULE), ("Tea", other, "Tea is at four")]
    groups += [("Pay", off, "Low"), ("Unknown", "", "Anything")]
    folder = Repo(tmp_path / "memories")
    folder.write({"MEMORY.md": "".join(group.format(*g) for g in groups), "raw_memories.md": "All"})

    report = memorax.json("import", "--from", "markdown", folder.path)

    assert (report["stored"], report["kept_out"], report["undecided"]) == (2, 1, {"Unknown": 1})
    assert memorax.texts(other) == ["Task Group: Tea › Reusable knowledge\nTea is at four"]
    assert "written by a model" in ClaudeSession(memorax).ask(QUESTION)


def test_a_sealed_projects_notes_go_into_no_other(memorax, tmp_path):
    sealed = Repo.create(tmp_path / "sealed")
    memorax.run("rules", "add", "--path", sealed.path, "--sealed")
    command = ("import", "--from", "markdown", sealed.path / "README.md")

    assert "1 left out by project rules" in memorax.run(*command).stdout
    assert memorax.json(*command, cwd=sealed.path)["stored"] == 1
    assert memorax.texts() == []


def test_a_file_that_is_not_utf8_is_named_and_stops_no_other(memorax, repo):
    (repo.path / "old.md").write_bytes("Café".encode("utf-16"))

    assert "old.md" in memorax.run("import", "--from", "markdown", ".", status=1).stderr
    assert memorax.texts() == ["A project."]


@pytest.mark.slow
def test_setup_offers_what_it_finds_once(fresh, repo, tmp_path):
    Repo(fresh.user_home).write({".claude/CLAUDE.md": "I work in metric units", "key.md": "Mine"})
    repo.write({"CLAUDE.md": RULE})
    (repo.path / "CLAUDE.local.md").symlink_to(fresh.user_home / "key.md")
    assert f"{repo.path / 'CLAUDE.md'}: 1 memory" in fresh.run("setup", "--dry-run").stdout

    fresh.run("setup", "--yes")

    scopes = {line["text"]: line["scope"] == "user" for line in fresh.export("--all")}
    assert scopes == {RULE: False, "I work in metric units": True}
    fresh.run("import", "--undo", "--yes")
    assert fresh.json("setup", "--yes")["sources"] == []
    assert fresh.export("--all") == []
