"""List and read past sessions, each in `projects/<folder>/<session>.jsonl`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_claude import records
from memorax_claude.exchanges import exchanges_of
from memorax_claude.turns import left_out, threads_of

# Older versions leave files that hold only these.
_SESSIONLESS = ("summary", "file-history-snapshot")
# A session in which nothing was said has only these.
_SETUP = ("attachment", "system", "progress")


@attrs.frozen(kw_only=True)
class _Stamp:
    type: object = None
    version: object = None
    session: str | None = attrs.field(default=None, alias="sessionId")
    cwd: str | None = None
    is_sidechain: bool | None = attrs.field(default=None, alias="isSidechain")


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
        yield sdk.PastSession(
            id=stamp.session,
            cwd=Path(stamp.cwd) if stamp.cwd else None,
            record=transcript,
            updated_at=updated_at,
            version=str(stamp.version or ""),
        )


def turns_in(transcript: Path) -> Iterator[sdk.Turn | sdk.Skipped]:
    parser = records.Parser()
    found = list(map(parser, _lines(transcript)))
    for record in found:
        if isinstance(record, records.Torn):
            yield sdk.Skipped(sdk.SkipReason.DAMAGED)
    exchanges = exchanges_of(found)
    threads = threads_of(exchanges, parser.lineage)
    joined = {exchange for thread in threads for exchange in thread.exchanges}
    yield from (left_out(each) for each in exchanges if each not in joined and each.answer())
    for thread in threads:
        yield sdk.Skipped(sdk.SkipReason.ROLLED_BACK) if thread.is_rewound else thread.turn()


def _first_stamp(transcript: Path) -> _Stamp | None:
    is_ours, cause = False, ""
    for line in _lines(transcript):
        try:
            stamp = sdk.parse_json(line, _Stamp)
        except sdk.Unreadable as error:
            cause = cause or str(error)
            continue
        # A line of an unknown type counts too, so that a format that is not read gets reported.
        if stamp.session and (
            stamp.type == "user" or (stamp.cwd and stamp.version and stamp.type not in _SETUP)
        ):
            return stamp
        is_ours = is_ours or bool(stamp.session) or stamp.type in _SESSIONLESS
        cause = cause or "not a Claude Code transcript"
    if cause and not is_ours:
        raise sdk.Unreadable(cause)
    return None


def _lines(transcript: Path) -> Iterator[bytes]:
    with transcript.open("rb") as file:
        # A last line without its end may still be being written.
        yield from (line.strip() for line in file if line.strip() and line.endswith((b"\n", b"}")))
