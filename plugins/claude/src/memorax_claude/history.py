"""Past sessions: Claude Code keeps each in `projects/<folder>/<session>.jsonl`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_claude import records
from memorax_claude.exchanges import Exchange, turns_of


@attrs.frozen(kw_only=True)
class _Stamp:
    type: str
    session: str | None = attrs.field(default=None, alias="sessionId")
    cwd: str | None = None
    is_sidechain: bool = attrs.field(default=False, alias="isSidechain")


def all_sessions(config_home: Path) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for transcript in sorted(config_home.glob("projects/*/*.jsonl")):
        yield from sessions_in(transcript)


def sessions_in(transcript: Path) -> Iterator[sdk.PastSession | sdk.Damaged]:
    """Give the transcript's session, unless it is a subagent's or nothing was said in it."""
    try:
        stamp = _first_stamp(transcript)
        updated_at = datetime.fromtimestamp(transcript.stat().st_mtime, UTC)
    except (sdk.Unreadable, OSError) as error:
        yield sdk.Damaged(record=transcript, cause=str(error))
        return
    if stamp and stamp.session and not stamp.is_sidechain:
        cwd = Path(stamp.cwd) if stamp.cwd else None
        yield sdk.PastSession(id=stamp.session, cwd=cwd, record=transcript, updated_at=updated_at)


def turns_in(transcript: Path) -> list[sdk.Turn]:
    return turns_of(_exchanges(transcript))


def _first_stamp(transcript: Path) -> _Stamp | None:
    stamps: list[_Stamp] = []
    for number, line in _numbered_lines(transcript):
        try:
            stamp = sdk.parse_json(line, _Stamp)
        except sdk.Unreadable as error:
            if stamps and not line.endswith(b"\n"):
                break
            raise sdk.Unreadable(f"line {number}: {error}") from error
        if stamp.session and stamp.type == "user":
            return stamp
        stamps.append(stamp)
    if stamps and not any(stamp.session for stamp in stamps):
        raise sdk.Unreadable("not a Claude Code transcript")
    return None


def _exchanges(transcript: Path) -> Iterator[Exchange]:
    opener: records.User | None = None
    following: list[records.Record | None] = []
    for number, line in _numbered_lines(transcript):
        record = None if records.is_bookkeeping(line) else records.parse(line)
        # A last line without its end is still being written.
        if isinstance(record, records.Torn) and line.endswith(b"\n"):
            raise sdk.Unreadable(
                f"{transcript} is damaged (line {number}: {record.cause}).",
                "import a copy without that line.",
            )
        if isinstance(record, records.User) and record.opens_exchange:
            if opener:
                yield Exchange.read(opener, following)
            opener, following = record, []
        else:
            following.append(record)
    if opener:
        yield Exchange.read(opener, following)


def _numbered_lines(transcript: Path) -> Iterator[tuple[int, bytes]]:
    with transcript.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.isspace():
                yield number, line
