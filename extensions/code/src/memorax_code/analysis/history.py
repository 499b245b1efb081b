"""List the commits that changed a symbol, and the symbols changed since a commit.

Git is the only record. `history` compares the symbol's text before and after each commit to its
file, up to 1,000 commits for each name and place that it had. It starts with uncommitted changes
and leaves out merges.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from memorax_code.analysis.definitions import (
    Change,
    Definition,
    definitions,
    origin,
    relocation,
    text_of,
)
from memorax_code.analysis.git import Commit, Repository
from memorax_code.analysis.impact import change_row
from memorax_code.analysis.past import Diff, PastWorkspace, workspace_at
from memorax_code.analysis.roles import is_test
from memorax_code.facts import Symbol
from memorax_code.questions import Workspace, row

_MAX_SEARCHED_FILES = 200


def history(workspace: Workspace, symbol: str, limit: int = 20) -> dict[str, Any]:
    subject = workspace.symbol(symbol)
    answer = {"symbol": row(subject), "results": events(workspace, subject, limit, 1000)}
    if isinstance(workspace, PastWorkspace):
        return {**answer, "source": text_of(subject, workspace.source(subject.path))}
    return answer


def events(workspace: Workspace, symbol: Symbol, limit: int, searched: int) -> list[dict[str, Any]]:
    """Give its changes, newest first, from the last `searched` commits to its file."""
    found = _Tracer(workspace, searched).trace(symbol)
    return [
        {
            **change_row(change),
            "commit": commit and commit.hash,
            "date": commit and commit.date,
            "author": commit and commit.author,
            "subject": commit and commit.subject,
        }
        for commit, change in itertools.islice(found, limit)
    ]


class _Tracer:
    def __init__(self, workspace: Workspace, searched: int) -> None:
        self._workspace, self._searched = workspace, searched
        self._repository = Repository(workspace.root)
        self._at = functools.lru_cache(maxsize=8)(self._definitions_at)

    def _definitions_at(self, commit: str, path: str) -> dict[str, Definition]:
        return self._parsed(path, self._repository.read(commit, [path]).get(path, b""))

    # One commit's old version of a file is the next one's new version.
    _parsed = staticmethod(functools.lru_cache(maxsize=4)(definitions))

    def trace(self, symbol: Symbol) -> Iterator[tuple[Commit | None, Change]]:
        start = self._repository.head
        if isinstance(self._workspace, PastWorkspace):
            start = self._workspace.commit
        elif change := self._uncommitted(symbol):
            yield None, change
            if not change.before:
                return
            symbol = change.before
        commits = self._repository.log(start, symbol.path, self._searched)
        while commits:
            commit = commits.pop(0)
            if change := self._committed(commit, symbol):
                yield commit, change
                if not change.before:
                    return
                if change.how != "modified":
                    symbol = change.before
                    commits = self._repository.log(commit.parent, symbol.path, self._searched)

    def _uncommitted(self, symbol: Symbol) -> Change | None:
        head, name = self._repository.head, symbol.qualified_name
        new = self._parsed(symbol.path, self._workspace.source(symbol.path)).get(name)
        if not new:
            return None
        if old := self._at(head, symbol.path).get(name):
            return _modification(old, new)
        diff = Diff.since(self._workspace, self._repository, head)
        return _arrival(new, diff.before, diff.after)

    def _committed(self, commit: Commit, symbol: Symbol) -> Change | None:
        path, name = symbol.path, symbol.qualified_name
        if not (new := self._at(commit.hash, path).get(name)):
            return None
        if old := self._at(commit.parent, path).get(name):
            return _modification(old, new)
        differences = self._repository.differences(commit)
        renamed = [each.old_path for each in differences if each.path == path and each.old_path]
        if renamed and (old := self._at(commit.parent, renamed[0]).get(name)):
            return Change("moved", new.symbol, old.symbol)
        paths = [each.old_path for each in differences if each.old_path]
        paths = [*renamed, *paths[:_MAX_SEARCHED_FILES]]
        before, after = (self._repository.read(c, paths) for c in (commit.parent, commit.hash))
        # What a renamed file still defines has not vanished.
        moved = {each.path: each.old_path for each in differences if each.old_path in paths}
        moved = {new: old for new, old in moved.items() if new != old}
        for new_path, source in self._repository.read(commit.hash, list(moved)).items():
            after[moved[new_path]] = source
        return _arrival(new, before, after, *renamed)


def _modification(old: Definition, new: Definition) -> Change | None:
    return Change("modified", new.symbol, old.symbol) if old.text != new.text else None


def _arrival(
    new: Definition, before: dict[str, bytes], after: dict[str, bytes], *old_paths: str
) -> Change:
    gone = []
    for path, source in before.items():
        if path in (new.symbol.path, *old_paths) or new.symbol.name.encode() in source:
            remaining = definitions(path, after.get(path, b""))
            gone += [d for name, d in definitions(path, source).items() if name not in remaining]
    if old := origin(new, gone):
        return Change(relocation(old.symbol, new.symbol), new.symbol, old.symbol)
    return Change("added", new.symbol)


def changes(workspace: Workspace, since: str, limit: int = 20) -> dict[str, Any]:
    repository = Repository(workspace.root)
    base = repository.fork_point(repository.commit_at(since))
    rows = []
    for change in Diff.since(workspace, repository, base).changes():
        graph = (workspace_at(workspace, base) if change.how == "removed" else workspace).graph
        callers = {e.caller for e in graph.callers(change.symbol) if not e.is_guess}
        callees = {e.callee for e in graph.callees(change.symbol) if not e.is_guess}
        # Being relied on counts for more than relying on much, and new code breaks no caller.
        score = (1 + len(callers)) ** 0.7 * (1 + len(callees)) ** 0.3
        score *= 0.5 if change.how == "added" else 1
        score *= 0.1 if is_test(change.symbol) or change.symbol.kind == "section" else 1
        rows.append({**change_row(change), "callers": len(callers), "score": round(score, 2)})
    rows.sort(key=lambda each: -each["score"])
    return {"base": base, "total": len(rows), "results": rows[:limit]}
