"""Reading OpenCode's SQLite database while OpenCode may be writing it.

It also holds credentials: only the tables `session`, `message` and `part` may be named here.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_opencode import records

_HEADER = b"SQLite format 3\0"
_SESSIONS = """
    SELECT id, directory, time_updated FROM session
    WHERE parent_id IS NULL ORDER BY time_created, id
"""
_REVERT = "SELECT revert FROM session WHERE id = ? AND revert IS NOT NULL"
_MESSAGES = """
    SELECT id, json_set(data, '$.id', id) FROM message
    WHERE session_id = ? ORDER BY time_created, id
"""
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


def is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


def sessions(path: Path) -> list[records.Session]:
    with _snapshot(path) as database:
        return [
            sdk.structure(
                {"id": session, "directory": directory, "time": {"updated": updated}},
                records.Session,
            )
            for session, directory, updated in database.execute(_SESSIONS)
        ]


def conversation(path: Path, session: str) -> tuple[list[records.Message], records.Revert | None]:
    with _snapshot(path) as database:
        messages = [
            records.Message(sdk.parse_json(info, records.Info), _parts(database, message))
            for message, info in database.execute(_MESSAGES, [session])
        ]
        revert = database.execute(_REVERT, [session]).fetchone()
    return messages, sdk.parse_json(revert[0], records.Revert) if revert else None


def _parts(database: sqlite3.Connection, message: str) -> tuple[records.Part, ...]:
    rows = database.execute(_PARTS, [message])
    return tuple(sdk.parse_json(data, records.Part) for [data] in rows)


@contextlib.contextmanager
def _snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{path.absolute().as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            database.execute("BEGIN")
            yield database
    except sqlite3.Error as error:
        raise sdk.Unreadable(
            f"not readable as OpenCode's database ({error})",
            "save a session with `opencode export`, and import that file.",
        ) from error
