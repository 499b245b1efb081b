"""The observations, summaries and prompts of claude-mem."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import UNFINISHED, Notes, Record, Source
from memorax.importers.bundle import Bundle, Found, Project, Remark, changed_at, first_date
from memorax.importers.claude_mem_tables import Row, Tables, read_tables
from memorax.settings.codec import derive_id
from memorax.text.display import counted
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

_DATABASE = "claude-mem.db"
_SUMMARY = ("request", "investigated", "learned", "completed", "next_steps", "notes")


@attrs.frozen
class _Settings:
    folder: str = attrs.field(default="", alias="CLAUDE_MEM_DATA_DIR")


def usual_place() -> Path:
    default = Path.home() / ".claude-mem"
    moved = os.environ.get("CLAUDE_MEM_DATA_DIR")
    moved = moved or sdk.read_settings(default / "settings.json", _Settings).folder
    return Path(moved or default, _DATABASE).expanduser()


def read(path: Path) -> Iterator[Found]:
    path = path / _DATABASE if path.is_dir() else path
    tables, by_project = read_tables(path), defaultdict(list)
    for name, record in _records(tables):
        dated = attrs.evolve(record, created_at=record.created_at or changed_at(path))
        # A worktree is named after its project, as "parent/worktree".
        by_project[name.partition("/")[0] or "(unnamed)"].append(dated)
    yield from (Bundle(Project(name), records) for name, records in by_project.items())
    if sensitive := sum(row.type == "sensitive" for row in tables.observations):
        yield Remark(f"{counted(sensitive, 'observation')} marked as sensitive stayed out.")


def _records(tables: Tables) -> Iterator[tuple[str, Record]]:
    by_own = {row.own_session: row for row in tables.sessions if row.own_session}
    by_clients = {row.clients_session: row for row in tables.sessions if row.clients_session}
    renamed = {
        row.project: row.merged_into_project
        for row in (*tables.observations, *tables.summaries)
        if row.merged_into_project
    }
    prompts = {
        (row.clients_session or number, row.prompt_number or -number): row
        for number, row in enumerate(tables.prompts, 1)
    }

    def session_of(row: Row) -> Row:
        return by_own.get(row.own_session) or by_clients.get(row.clients_session) or row

    def record(row: Row, table: str, *, user: str = "", text: str = "") -> tuple[str, Record]:
        session, text = session_of(row), text[:MAX_TEXT_CHARACTERS]
        name = row.project or session.project or ""
        key = session.clients_session or row.own_session
        return row.merged_into_project or renamed.get(name) or name, Record(
            id=derive_id("claude-mem", table, key, str(row.id or user + text)),
            session=key,
            created_at=first_date(row.created_at, row.created_at_epoch),
            text="" if user else text,
            user=user[:MAX_TEXT_CHARACTERS],
            assistant=text if user else "",
            outcome=None if text else UNFINISHED,
            files=tuple(_listed(row.files_modified)),
            source=Source(client="claude-mem"),
            notes=Notes(by_model=bool(text)),
            data={"type": row.type} if row.type else {},
        )

    for row in tables.observations:
        facts = (f"- {fact}" for fact in _listed(row.facts))
        parts = dict.fromkeys((row.title, row.subtitle, row.narrative or row.text, *facts))
        if row.type != "sensitive" and (text := "\n".join(filter(None, parts)).strip()):
            yield record(row, "observation", text=text)
    for row in tables.summaries:
        said = {name: (getattr(row, name) or "").strip() for name in _SUMMARY}
        lines = [f"{k.replace('_', ' ').capitalize()}: {v}" for k, v in said.items() if v]
        if lines:
            prompt = prompts.pop((session_of(row).clients_session, row.prompt_number or 0), Row())
            user = (prompt.prompt_text or "").strip()
            yield record(row, "summary", user=user, text="\n".join(lines))
    for row in prompts.values():
        if user := (row.prompt_text or "").strip():
            yield record(row, "prompt", user=user)


def _listed(cell: object) -> list[str]:
    """A JSON array, in a string or not."""
    return sdk.shaped(cell, list[str]) or []
