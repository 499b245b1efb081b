"""Collect a symbol's source, callers and recent changes."""

import textwrap
from typing import Any

from memorax_code.analysis.definitions import text_of
from memorax_code.analysis.git import NoHistory
from memorax_code.analysis.history import events
from memorax_code.analysis.reach import dependents
from memorax_code.analysis.roles import is_test
from memorax_code.questions import Workspace, row

_RECENT_CHANGES, _SEARCHED_COMMITS = 3, 30


def context(workspace: Workspace, symbol: str) -> dict[str, Any]:
    subject = workspace.symbol(symbol)
    try:
        changes = events(workspace, subject, _RECENT_CHANGES, _SEARCHED_COMMITS)
    except NoHistory:
        changes = []
    callers = sorted(
        {(e.is_guess, e.symbol) for e in dependents(workspace, subject) if e.relation == "calls"},
        key=lambda each: (each[0], is_test(each[1]), each[1].path, each[1].line),
    )
    sure = {caller for is_guess, caller in callers if not is_guess}
    return {
        "symbol": row(subject),
        "source": textwrap.dedent(text_of(subject, workspace.source(subject.path))),
        "callers": [
            {**row(caller), "is_guess": is_guess}
            for is_guess, caller in callers
            if not (is_guess and caller in sure)
        ],
        "changes": changes,
    }
