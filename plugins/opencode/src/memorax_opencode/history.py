"""List and read past sessions: all in the database, or one in a file from `opencode export`."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import attrs

from memorax import sdk
from memorax_opencode import database, folders, records, turns

_LONGEST_STEP, _LONGEST_PAUSE = timedelta(hours=1), timedelta(minutes=1)


@attrs.frozen
class _Export:
    info: records.Session
    messages: tuple[object, ...]


def all_sessions() -> Iterator[sdk.PastSession | sdk.Damaged]:
    for path in folders.databases():
        yield from _listed(path, database.sessions)


def sessions_in(export: Path) -> Iterator[sdk.PastSession | sdk.Damaged]:
    return _listed(export, lambda path: [_read_export(path).info])


def turns_in(past: sdk.PastSession) -> list[sdk.Turn | sdk.Skipped]:
    try:
        if database.is_database(past.record):
            session, messages = database.conversation(past.record, past.id)
        else:
            export = _read_export(past.record)
            session, messages = export.info, list(map(records.read_message, export.messages))
    except OSError as error:
        raise sdk.Unreadable(error.strerror or str(error)) from error
    undone_from = session.revert and session.revert.message
    kept = list(itertools.takewhile(lambda m: not m or m.info.id != undone_from, messages))
    found = turns.turns_of(kept, headless=session.is_headless)
    match found:
        # An answer is part of the id, so it would not replace the unfinished turn.
        case [*_, sdk.Turn(unfinished=True)] if _may_still_run(kept[-1]):
            found[-1] = sdk.Skipped(sdk.SkipReason.NO_ANSWER)
    undone = turns.turns_of(messages[len(kept) :])
    return found + [sdk.Skipped(sdk.SkipReason.ROLLED_BACK)] * len(undone)


def _may_still_run(last: records.Message | None) -> bool:
    if last is None or last.info.error:
        return False
    time = last.info.time
    quiet = abs(datetime.now(UTC) - (time.completed or time.created))
    return quiet < (_LONGEST_PAUSE if time.completed else _LONGEST_STEP)


def _listed(
    record: Path, read: Callable[[Path], Sequence[records.Session | None]]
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
            if session is None:
                yield sdk.Damaged(record=record, cause="the row of a session is damaged")
            elif session.id and not session.parent:
                yield sdk.PastSession(
                    id=session.id,
                    cwd=session.cwd,
                    record=record,
                    updated_at=(session.time and session.time.updated) or written,
                    version=session.version or "",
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
