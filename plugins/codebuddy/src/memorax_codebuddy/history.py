"""Past sessions: each is in `projects/<folder>/<session>.jsonl` under the client's root."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from memorax import sdk
from memorax_codebuddy import records
from memorax_codebuddy.exchanges import exchanges_of


def all_sessions(root: Path) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for transcript in sorted(root.glob("projects/*/*.jsonl")):
        yield from sessions_in(transcript)


def sessions_in(transcript: Path) -> Iterator[sdk.PastSession | sdk.Damaged]:
    """Give the transcript's session, unless it is a subagent's or nothing was said in it."""
    if records.is_subagent_transcript(transcript):
        return
    try:
        if not (first := _first_prompt(transcript)):
            return
        # A fork begins with copies that still name the session which they came from.
        last = _last_message(transcript) or first
        updated_at = datetime.fromtimestamp(transcript.stat().st_mtime, UTC)
    except (sdk.Unreadable, OSError) as error:
        yield sdk.Damaged(record=transcript, cause=str(error))
        return
    if last.session and not last.flags.is_subagent:
        cwd = Path(first.cwd) if first.cwd else None
        yield sdk.PastSession(id=last.session, cwd=cwd, record=transcript, updated_at=updated_at)


def turns_in(session: sdk.PastSession) -> list[sdk.Turn]:
    return [
        exchange.turn(exchange.endings[-1], undated_at=session.updated_at)
        for exchange in exchanges_of(session.record, records.read(session.record))
        if exchange.is_usable and exchange.endings
    ]


def _first_prompt(transcript: Path) -> records.User | None:
    ids: set[str | None] = set()
    for position, record in records.read(transcript):
        match record:
            case records.User():
                return record
            case records.Torn() if record.is_whole_line or not position:
                raise sdk.Unreadable(f"the line at byte {position}: {record.cause}")
            case records.Node():
                ids.add(record.id)
    if ids == {None}:
        raise sdk.Unreadable("not a transcript of CodeBuddy Code or WorkBuddy")
    return None


def _last_message(transcript: Path) -> records.Message | None:
    for record in map(records.parse, sdk.lines_backward(transcript)):
        if isinstance(record, records.Message) and record.session:
            return record
    return None
