"""Keep out the turns that worked in a project under stricter rules than the session's own."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memorax import sdk
from memorax.scope.locator import Location, Locator
from memorax.scope.sessions import Session

_WORD = re.compile(r"""[^\s"'`;|&<>()=\0]{1,300}""")
_MOST_WORDS = 2000


def without_guarded(
    turns: Sequence[sdk.Turn], locator: Locator, location: Location, session: Session, cwd: Path
) -> list[sdk.Turn]:
    """The turns that follow one stay out too, until one edits nothing but open files. Blocks."""
    if not locator.has_rules():
        return list(turns)
    kept = []
    for turn in turns:
        was_read = session.read_guarded_at is not None and session.read_guarded_at >= turn.at
        if was_read or locator.is_guarded(location, session.client, _paths(turn, cwd)):
            session.is_in_guarded_work = True
            if not turn.unfinished:
                session.read_guarded_at = None
        elif turn.files:
            session.is_in_guarded_work = False
        if not session.is_in_guarded_work:
            kept.append(turn)
    return kept


def _paths(turn: sdk.Turn, cwd: Path) -> Iterator[Path]:
    yield from (cwd / name.replace("\0", "") for name in turn.files)
    commands = (step.command for step in turn.steps if isinstance(step, sdk.ShellRun))
    words = dict.fromkeys(word for command in commands for word in _WORD.findall(command))
    for word in list(words)[:_MOST_WORDS]:
        if os.path.lexists(path := cwd / os.path.expanduser(word)):
            yield path
