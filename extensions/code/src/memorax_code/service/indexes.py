"""The indexes that the process holds, and the questions that they answer."""

import contextlib
import logging
import pkgutil
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs

from memorax import sdk
from memorax_code import analysis
from memorax_code.indexer.index import Index
from memorax_code.questions import Workspace
from memorax_code.service import registry
from memorax_code.service.channel import Request, note_use

_QUESTIONS = {
    **{name: f"memorax_code.lookups:{name}" for name in ("find", "outline", "callers", "callees")},
    **analysis.QUESTIONS,
}
_OTHER_SECONDS, _DEFINITIONS_SECONDS = 60, 1
logger = logging.getLogger(__name__)


class Indexes:
    def __init__(self, host: sdk.HomeHost) -> None:
        self._host = host
        self._open: dict[Path, Index] = {}
        self._opening = threading.Lock()
        self.changed = threading.Event()
        """There may be work for the background."""
        self._jobs: set[object] = set()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs) or self.changed.is_set()

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        """Keep the process from ending as idle."""
        self._jobs.add(job := object())
        try:
            yield
        finally:
            self._jobs.remove(job)

    def held(self) -> list[Index]:
        return list(self._open.values())

    def open(self, root: Path) -> Index:
        with self._opening:
            registry.require(self._host, root)
            if root not in self._open:
                registry.register(self._host, root)
                folder = registry.folder_of(self._host, root)
                self._open[root] = Index(self._host, root, folder, self.changed.set)
            return self._open[root]

    def load_soon(self, root: Path) -> None:
        self.open(root).is_suspect = True
        self.changed.set()

    def remove(self, root: Path) -> None:
        if index := self._open.get(root):
            index.close()
        with self._opening, contextlib.suppress(FileNotFoundError):
            self._open.pop(root, None)
            shutil.rmtree(registry.folder_of(self._host, root))

    def answer(self, request: Request) -> dict[str, Any] | None:
        try:
            return self._answer(request)
        finally:
            note_use(self._host)

    def _answer(self, request: Request) -> dict[str, Any] | None:
        root = Path(request.root)
        arguments: dict[str, Any] = request.arguments
        match request.question:
            case "remove":
                self.remove(root)
                return {}
            case "index":
                return self._build(root)
            case "definitions":
                return self._definitions(root, **arguments)
        index = self.open(root)
        with index.lock, contextlib.ExitStack() as locks:
            self._refresh(index)
            if request.question == "search":
                return index.search(**arguments)
            workspace = attrs.evolve(
                index.workspace,
                folder=Path(request.folder),
                others=lambda: list(self._others(root, locks)),
            )
            question = pkgutil.resolve_name(_QUESTIONS[request.question])
            answer: dict[str, Any] = question(workspace, **arguments)
            return answer

    def _refresh(self, index: Index) -> None:
        """A question may be the first to load an index, so `doctor` learns from it too."""
        root, was_ready = index.workspace.root, index.is_ready
        try:
            index.refresh()
        except sdk.Refusal as refusal:
            registry.note_failure(self._host, root, str(refusal))
            raise
        if not was_ready:
            registry.note_failure(self._host, root, "")

    def _build(self, root: Path) -> dict[str, Any]:
        index = self.open(root)
        try:
            with index.lock:
                parsed = index.refresh(relist=True)
                report = index.report()
        except sdk.Refusal:
            if not any(registry.folder_of(self._host, root).glob("*.lance")):
                self.remove(root)
            raise
        index.save()
        registry.note_failure(self._host, root, "")
        return report | {"parsed": parsed}

    def _definitions(self, root: Path, names: list[str]) -> dict[str, Any] | None:
        index = self.open(root)
        if not index.is_ready:
            self.load_soon(root)
        elif index.lock.acquire(timeout=_DEFINITIONS_SECONDS):
            try:
                index.refresh()
                return index.definitions(names)
            finally:
                index.lock.release()
        return None

    def _others(self, root: Path, locks: contextlib.ExitStack) -> Iterator[Workspace]:
        for other in self.allowed_from(root):
            index = self.open(other)
            # Its own question may be waiting for us.
            if not index.lock.acquire(timeout=_OTHER_SECONDS):
                raise sdk.Refusal(f"the index of {other} is busy.", "try again.")
            locks.callback(index.lock.release)
            try:
                index.refresh()
            except sdk.Refusal as refusal:
                logger.warning("%s", refusal)
            else:
                yield index.workspace

    def allowed_from(self, root: Path) -> list[Path]:
        """Give one work tree of each other project, the main one if it is indexed."""
        here = self._host.at(root).project
        hosts = [self._host.at(other) for other in registry.roots(self._host) if other.is_dir()]
        allowed: dict[str, Path] = {}
        for host in hosts if not here.is_confined else ():
            project = host.project
            if project.is_confined or project.scope == here.scope:
                continue
            is_on = any(each.id == project.scope and each.mode == "on" for each in host.scopes())
            is_wanted = project.scope not in allowed or project.root == project.main_root
            if is_wanted and is_on:
                allowed[project.scope] = project.root
        return sorted(allowed.values())
