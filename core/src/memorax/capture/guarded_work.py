"""Keep out the turns that worked in a project under stricter rules than the session's own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memorax import sdk
from memorax.scope.command_paths import paths_in
from memorax.scope.locator import Location, Locator
from memorax.scope.sessions import Session


def without_guarded(
    turns: Sequence[sdk.Turn], locator: Locator, location: Location, session: Session, cwd: Path
) -> list[sdk.Turn]:
    """The turns that follow one stay out too, until one edits nothing but open files. Blocks."""
    if not locator.has_rules():
        session.is_in_guarded_work, session.read_guarded_at = False, None
        return list(turns)
    kept = []
    for turn in turns:
        was_read = session.read_guarded_at is not None and session.read_guarded_at >= turn.at
        if was_read or locator.is_guarded(location, session.client, _paths(turn, cwd)):
            session.is_in_guarded_work = True
            if not turn.unfinished:
                session.read_guarded_at = None
        elif turn.files:
            session.is_in_guarded_work, session.read_guarded_at = False, None
        if not session.is_in_guarded_work:
            kept.append(turn)
    return kept


def _paths(turn: sdk.Turn, cwd: Path) -> Iterator[Path]:
    yield from (cwd / name.replace("\0", "") for name in (*turn.files, *turn.reads))
    for command in {step.command for step in turn.steps if isinstance(step, sdk.ShellRun)}:
        yield from paths_in(command, cwd)
