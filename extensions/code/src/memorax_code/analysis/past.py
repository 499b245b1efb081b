"""Build the graph of the code as it was at a commit."""

import pkgutil
from datetime import time
from typing import Any

import attrs

from memorax import sdk
from memorax_code import parser
from memorax_code.analysis import QUESTIONS
from memorax_code.analysis.definitions import Change, compare, is_source
from memorax_code.analysis.git import Repository
from memorax_code.graph import Graph
from memorax_code.questions import Workspace


@attrs.define(eq=False, kw_only=True)
class PastWorkspace(Workspace):
    commit: str
    replaced: dict[str, bytes]
    """The files that have changed since. The others are read from the work tree."""

    def source(self, path: str) -> bytes:
        return self.replaced[path] if path in self.replaced else super().source(path)


@attrs.frozen
class Diff:
    """How the work tree differs from a commit."""

    paths: list[str]
    before: dict[str, bytes]
    after: dict[str, bytes]

    @classmethod
    def since(cls, workspace: Workspace, repository: Repository, commit: str) -> "Diff":
        paths, indexed = repository.touched_since(commit), set(workspace.graph.files())
        # A file that exists and is not indexed was left out on purpose.
        sources = [
            path
            for path in paths
            if path in indexed
            or (parser.language_of(path) and not (workspace.root / path).exists())
        ]
        after = {path: workspace.source(path) for path in sources if path in indexed}
        return cls(paths, repository.read(commit, sources), after)

    def changes(self) -> list[Change]:
        return compare(self.before, self.after)


def workspace_at(workspace: Workspace, ref_or_date: str) -> PastWorkspace:
    repository = Repository(workspace.root)
    commit = repository.commit_at(ref_or_date, time.max)
    if not commit:
        raise sdk.Refusal(f"there is no commit as early as {ref_or_date}.", "give a later date.")
    kept: PastWorkspace | None = workspace.cache.get(PastWorkspace)
    if kept is None or kept.commit != commit:
        before = Diff.since(workspace, repository, commit).before
        graph = Graph(workspace.graph.settings)
        indexed = set(workspace.graph.files())
        for path in repository.files(commit):
            if path not in before:
                if path in indexed:
                    graph.put(workspace.graph.facts(path))
            elif is_source(path, before[path]):
                graph.put(parser.extract(path, before[path]))
        kept = workspace.cache[PastWorkspace] = PastWorkspace(
            workspace.root, graph, commit=commit, replaced=before
        )
    kept.folder = workspace.folder
    return kept


def as_of(workspace: Workspace, when: str, question: str, **arguments: object) -> dict[str, Any]:
    """Put another question to the code as it was."""
    past = workspace_at(workspace, when)
    answer = pkgutil.resolve_name(QUESTIONS.get(question, f"memorax_code.lookups:{question}"))
    return {**answer(past, **arguments), "as_of": past.commit}
