"""Read claude-mem's database, or the JSON of its export script."""

import contextlib
import sqlite3
from pathlib import Path

import attrs

from memorax import sdk
from memorax.capture.json_file import read_json
from memorax.settings.errors import MemoraxError

_SQLITE = b"SQLite format 3\0"
_TABLES = {
    "observations": "observations",
    "summaries": "session_summaries",
    "prompts": "user_prompts",
    "sessions": "sdk_sessions",
}


@attrs.frozen(kw_only=True)
class Row:
    """Of any table. Columns came with migrations, so each may be missing."""

    id: object = None
    project: str | None = None
    merged_into_project: str | None = None
    memory_session_id: str | None = None
    content_session_id: str | None = None
    sdk_session_id: str | None = None
    claude_session_id: str | None = None
    prompt_number: int | None = None
    created_at: object = None
    created_at_epoch: object = None
    type: str | None = None
    title: str | None = None
    subtitle: str | None = None
    narrative: str | None = None
    text: str | None = None
    facts: object = None
    files_modified: object = None
    request: str | None = None
    investigated: str | None = None
    learned: str | None = None
    completed: str | None = None
    next_steps: str | None = None
    notes: str | None = None
    prompt_text: str | None = None

    @property
    def own_session(self) -> str:
        """The id that claude-mem gave it, by the column's present or earlier name."""
        return self.memory_session_id or self.sdk_session_id or ""

    @property
    def clients_session(self) -> str:
        return self.content_session_id or self.claude_session_id or ""


@attrs.frozen(kw_only=True)
class Tables:
    observations: list[Row]
    summaries: list[Row] = attrs.field(factory=list)
    prompts: list[Row] = attrs.field(factory=list)
    sessions: list[Row] = attrs.field(factory=list)


def read_tables(path: Path) -> Tables:
    with path.open("rb") as file:
        is_database = file.read(len(_SQLITE)) == _SQLITE
    try:
        return sdk.structure(_queried(path) if is_database else read_json(path), Tables)
    except (sqlite3.Error, sdk.Unreadable) as error:
        raise MemoraxError(
            f"{path} cannot be read as claude-mem's memory: {error}. Nothing was imported.",
            "give its claude-mem.db, or the JSON of its export script.",
        ) from error


def _queried(path: Path) -> dict[str, list[dict[str, object]]]:
    # Even to read, SQLite would leave a log and its index beside a database that has none.
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as db:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda cell: cell.decode(errors="replace")
        present = {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}
        return {
            key: [dict(row) for row in db.execute(f"SELECT * FROM {table}")]
            for key, table in _TABLES.items()
            if table in present
        }
