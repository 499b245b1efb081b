"""Past sessions: all of them in the database, or one in a file from `opencode export`."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_opencode import database, folders, records, turns


@attrs.frozen
class _Export:
    info: records.Session
    messages: tuple[records.Message, ...]


def all_sessions() -> Iterator[sdk.PastSession | sdk.Damaged]:
    for path in folders.databases():
        yield from _listed(path, database.sessions)


def sessions_in(export: Path) -> Iterator[sdk.PastSession | sdk.Damaged]:
    return _listed(export, lambda path: [_read_export(path).info])


def turns_in(session: sdk.PastSession) -> list[sdk.Turn]:
    messages: Sequence[records.Message]
    try:
        if database.is_database(session.record):
            messages, revert = database.conversation(session.record, session.id)
        else:
            export = _read_export(session.record)
            messages, revert = export.messages, export.info.revert
    except OSError as error:
        raise sdk.Unreadable(error.strerror or str(error)) from error
    undone_from = revert.message if revert else None
    kept = itertools.takewhile(lambda message: message.info.id != undone_from, messages)
    return list(turns.completed_turns(kept))


def _listed(
    record: Path, read: Callable[[Path], list[records.Session]]
) -> Iterator[sdk.PastSession | sdk.Damaged]:
    try:
        written = datetime.fromtimestamp(record.stat().st_mtime, UTC)
        sessions = read(record)
    except OSError as error:
        yield sdk.Damaged(record=record, cause=error.strerror or str(error))
    except sdk.Unreadable as error:
        yield sdk.Damaged(record=record, cause=str(error))
    else:
        for session in sessions:
            if not session.parent:
                updated = session.time.updated if session.time else written
                yield sdk.PastSession(
                    id=session.id, cwd=session.cwd, record=record, updated_at=updated
                )


def _read_export(path: Path) -> _Export:
    if database.is_database(path):
        # A record named by path goes into one scope, and a database holds every project.
        raise sdk.Unreadable(
            "a database, not a file from `opencode export`; to import it, "
            "name it in OPENCODE_DB and give no path"
        )
    try:
        export = sdk.parse_json(path.read_bytes(), _Export)
    except sdk.Unreadable as error:
        raise sdk.Unreadable(f"not a file from `opencode export` ({error})") from error
    if not export.info.id:
        raise sdk.Unreadable("not a file from `opencode export` (it names no session)")
    return export
