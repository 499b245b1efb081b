"""List and read past sessions, each in `projects/<folder>/<session>.jsonl` in the client's root."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from memorax import sdk
from memorax_codebuddy import records, rewinds
from memorax_codebuddy.exchanges import Exchange, exchanges_of, turn_id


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
    if not last.flags.is_subagent:
        cwd = Path(first.cwd) if first.cwd else None
        name = last.session or transcript.stem
        yield sdk.PastSession(id=name, cwd=cwd, record=transcript, updated_at=updated_at)


def turns_in(session: sdk.PastSession) -> list[sdk.Turn | sdk.Skipped]:
    transcript = session.record
    found = [
        each.outcome(session.id, session.updated_at)
        if isinstance(each, Exchange)
        else sdk.Skipped(sdk.SkipReason.DAMAGED)
        for each in exchanges_of(transcript)
    ]
    last_rewound = rewinds.rewound_before(transcript, transcript.stat().st_size, parent=None)
    undone = {turn_id(prompt, session.id) for prompt in last_rewound}
    undone.update(name for each in found if isinstance(each, sdk.Turn) for name in each.undoes)
    rolled_back = sdk.Skipped(sdk.SkipReason.ROLLED_BACK)
    return [rolled_back if isinstance(t, sdk.Turn) and t.id in undone else t for t in found]


def _first_prompt(transcript: Path) -> records.User | None:
    ids: set[str | None] = set()
    damage = None
    for position, record in records.read(transcript):
        match record:
            case records.User():
                return record
            case records.Torn() if record.is_whole_line or not position:
                damage = damage or f"the line at byte {position}: {record.cause}"
            case records.Node():
                ids.add(record.id)
    if damage or ids == {None}:
        raise sdk.Unreadable(damage or "not a transcript of CodeBuddy Code or WorkBuddy")
    return None


def _last_message(transcript: Path) -> records.Message | None:
    for record in map(records.parse, sdk.lines_backward(transcript)):
        if isinstance(record, records.Message) and record.session:
            return record
    return None
