"""Find what a symbol or a diff affects, and rate the risk.

A class stands for its members too. A diff compares the work tree, with staged and untracked files,
to the commit where HEAD forked from the ref. The users of a symbol that is gone come from the code
as it was.
"""

import re
from collections.abc import Iterator
from typing import Any

import attrs

from memorax_code.analysis.definitions import Change, text_of
from memorax_code.analysis.doubts import doubts, listed
from memorax_code.analysis.git import Repository
from memorax_code.analysis.past import Diff, workspace_at
from memorax_code.analysis.reach import Dependent, direct, spread
from memorax_code.analysis.roles import is_test, is_test_case, is_test_file
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.graph import Binding
from memorax_code.questions import Workspace, row

_LEVELS = ("low", "medium", "high")
_LOW, _MEDIUM, _HIGH = range(3)
_SOME_DEPENDENTS, _MANY_DEPENDENTS = 10, 50
_COMPLEX = 15


def impact(workspace: Workspace, symbol: str, depth: int = 3) -> dict[str, Any]:
    subject = workspace.symbol(symbol)
    prefix = f"{subject.qualified_name}."
    members = [
        s for s in workspace.graph.in_file(subject.path) if s.qualified_name.startswith(prefix)
    ]
    first = direct(workspace, subject)
    first += [each for member in members for each in direct(workspace, member, near=True)]
    own = {subject, *members}
    affected = spread(workspace, first, depth)
    affected = [each for each in affected if each.symbol not in own]
    reasons = _blind_spots(workspace, [subject]) + _passed_on(workspace, subject, first)
    return {"symbol": row(subject), **_report(affected, [subject], reasons)}


def impact_of_diff(workspace: Workspace, ref: str = "HEAD", depth: int = 3) -> dict[str, Any]:
    repository = Repository(workspace.root)
    base = repository.fork_point(repository.commit_at(ref))
    diff = Diff.since(workspace, repository, base)
    changes = diff.changes()
    edited = {change.symbol for change in changes if change.how != "removed"}
    first: list[Dependent] = []
    reasons = _blind_spots(workspace, [c.symbol for c in changes if c.how == "modified"])
    if gone := [c.before for c in changes if c.before and c.how != "modified"]:
        reasons += _blind_spots(workspace_at(workspace, base), gone)
    for change in changes:
        users = [] if change.how == "removed" else direct(workspace, change.symbol)
        first += users
        if change.before and change.how != "modified":
            left = list(_left_behind(workspace, workspace_at(workspace, base), change))
            first += left
            if left:
                name, how = change.before.qualified_name, change.how
                level = _MEDIUM if all(each.is_guess for each in left) else _HIGH
                names = _names([each.symbol for each in left])
                reasons.append((level, f"{name} was {how}, but is still used by {names}"))
        elif change.before and change.before.signature != change.symbol.signature:
            untouched = [u.symbol for u in users if not u.is_guess and u.symbol not in edited]
            if untouched and change.symbol.kind in CALLABLE_KINDS:
                level = _HIGH if len(untouched) >= _SOME_DEPENDENTS else _MEDIUM
                cause = f"the signature of {change.symbol.qualified_name} changed"
                reasons.append((level, f"{cause}, but not its use in {_names(untouched)}"))
    affected = spread(workspace, first, depth)
    affected = [each for each in affected if each.symbol not in edited or is_test(each.symbol)]
    return {
        "base": base,
        "files": diff.paths,
        "changed": [change_row(change) for change in changes],
        **_report(affected, [c.symbol for c in changes if c.how != "removed"], reasons),
    }


def change_row(change: Change) -> dict[str, Any]:
    was = row(change.before) if change.before and change.how in ("renamed", "moved") else None
    return {**row(change.symbol), "change": change.how, "was": was}


def _left_behind(now: Workspace, past: Workspace, change: Change) -> Iterator[Dependent]:
    """Give those that used a symbol which is gone, and name it still, to no avail."""
    assert change.before
    gone = change.before
    for user in direct(past, gone):
        path, name = user.symbol.path, user.symbol.qualified_name
        source = now.source(path)
        if user.symbol.kind == "module":
            current, text = user.symbol, source.decode(errors="replace")
        elif alike := [s for s in now.graph.in_file(path) if s.qualified_name == name]:
            current, text = alike[-1], text_of(alike[-1], source)
        else:
            continue
        if user.relation == "overrides" or not re.search(rf"\b{re.escape(gone.name)}\b", text):
            continue
        reached = [edge.callee for edge in now.graph.callees(current) if not edge.is_guess]
        is_served = any(s.name == gone.name for s in (*reached, *now.graph.bases(current)))
        if change.symbol.name == gone.name and change.how != "removed":
            is_served |= change.symbol.path in (path, *now.graph.imports(path))
        if not is_served:
            yield attrs.evolve(user, symbol=current)


def _blind_spots(workspace: Workspace, symbols: list[Symbol]) -> list[tuple[int, str]]:
    return [(_MEDIUM, doubt) for doubt in doubts(workspace, symbols)]


def _passed_on(
    workspace: Workspace, symbol: Symbol, users: list[Dependent]
) -> list[tuple[int, str]]:
    uses = workspace.graph.uses(symbol, workspace.source)
    paths = {use.user.path for use in uses if use.binding is Binding.IMPORT}
    paths -= {symbol.path, *(each.symbol.path for each in users)}
    return [(_LOW, f"only imported or exported by {listed(sorted(paths))}")] if paths else []


def _names(symbols: list[Symbol]) -> str:
    return listed(s.path if s.kind == "module" else s.qualified_name for s in symbols)


def _report(
    affected: list[Dependent], changed: list[Symbol], reasons: list[tuple[int, str]]
) -> dict[str, Any]:
    code = [each for each in affected if not is_test(each.symbol)]
    tests = [each for each in affected if is_test_case(each.symbol)]
    sure = [each.symbol for each in code if not each.is_guess]
    level = (len(sure) >= _SOME_DEPENDENTS) + (len(sure) >= _MANY_DEPENDENTS)
    files = len({symbol.path for symbol in sure})
    guesses = f", and {len(code) - len(sure)} more by a guess" * (len(code) > len(sure))
    reasons = [*reasons, (level, f"dependents: {len(sure)} in {files} file(s){guesses}")]
    if len(code) >= _MANY_DEPENDENTS > len(sure):
        reasons[-1] = _MEDIUM, reasons[-1][1]
    logic = [s for s in changed if s.kind != "section" and not is_test(s)]
    if logic and not any(is_test(each.symbol) for each in affected):
        reasons.append((_MEDIUM if code else _LOW, "no test was found that reaches it"))
    if intricate := [symbol for symbol in logic if symbol.complexity >= _COMPLEX]:
        reasons.append((_MEDIUM, f"complexity is {_COMPLEX} or more in {_names(intricate)}"))
    reasons.sort(key=lambda reason: -reason[0])
    test_files = [e.symbol.path for e in affected if is_test(e.symbol)]
    test_files += [symbol.path for symbol in changed if is_test_file(symbol.path)]
    return {
        "risk": _LEVELS[reasons[0][0]],
        "reasons": [text for _, text in reasons],
        "results": [_row(each) for each in code],
        "tests": [_row(each) for each in tests],
        "test_files": list(dict.fromkeys(test_files)),
    }


def _row(each: Dependent) -> dict[str, Any]:
    return {
        **row(each.symbol),
        "distance": each.distance,
        "relation": each.relation,
        "through": each.through.qualified_name,
        "is_guess": each.is_guess,
    }
