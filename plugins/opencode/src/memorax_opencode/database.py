"""Read OpenCode's SQLite database while OpenCode may be writing it.

It also holds credentials: only the tables `session`, `message` and `part` may be named here.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_opencode import records

_HEADER = b"SQLite format 3\0"
# Columns come and go with OpenCode's versions.
_SESSIONS = "SELECT * FROM session ORDER BY time_created, id"
_SESSION = "SELECT * FROM session WHERE id = ?"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


def sessions(path: Path) -> list[records.Session | None]:
    """Give None for a damaged row."""
    with _snapshot(path) as database:
        return list(map(_session, database.execute(_SESSIONS)))


def conversation(path: Path, name: str) -> tuple[records.Session, list[records.Message | None]]:
    with _snapshot(path) as database:
        row = database.execute(_SESSION, [name]).fetchone()
        messages = [_message(database, *each) for each in database.execute(_MESSAGES, [name])]
    return (row and _session(row)) or records.Session(id=name), messages


def _session(row: sqlite3.Row) -> records.Session | None:
    columns = dict(row)
    native = columns | {
        "parentID": columns.get("parent_id"),
        "time": {"updated": columns.get("time_updated")},
        "revert": _parsed(columns.get("revert")),
        "permission": _parsed(columns.get("permission")),
    }
    return sdk.shaped(native, records.Session)


def _message(database: sqlite3.Connection, name: str, data: object) -> records.Message | None:
    if not isinstance(info := _parsed(data), dict):
        return None
    parts = [_parsed(part) for [part] in database.execute(_PARTS, [name])]
    return records.read_message({"info": info | {"id": name}, "parts": parts})


def _parsed(column: object) -> object:
    try:
        return sdk.parse_json(column, object) if isinstance(column, str | bytes) else None
    except sdk.Unreadable:
        return None


@contextlib.contextmanager
def _snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{path.absolute().as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise sdk.Unreadable(
            f"not readable as OpenCode's database ({error})",
            "save a session with `opencode export`, and import that file.",
        ) from error
