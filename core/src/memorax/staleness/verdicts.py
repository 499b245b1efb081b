"""Compare a memory's anchors with the checkout that asks."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import attrs

from memorax.api.records import Anchor, Symbol
from memorax.scope.locator import Location
from memorax.staleness.anchors import history_of, tree_of
from memorax.staleness.files import fingerprint, is_inside, snapshot
from memorax.staleness.history import History
from memorax.staleness.mentions import unwanted_in
from memorax.staleness.symbols import FindDefinitions, searched_definitions, whereabouts
from memorax.store.memory import Memory

_MAX_RENAMES = 5
_MAX_WALKED_FILES = 5000
_REMEMBERED = 512
_READ_CHARACTERS = 20_000


@attrs.frozen
class Verdict:
    stale: bool = False
    remarks: tuple[str, ...] = ()


CURRENT = Verdict()


@attrs.frozen
class _Doubt:
    """What the files alone show. Whether that makes a memory stale takes git to say."""

    memory: Memory
    root: Path
    head: tuple[str, str]
    was_here: bool
    missing: tuple[tuple[str, str], ...]
    """Path and name; an empty name stands for the file itself."""
    revalued: tuple[tuple[str, str, str], ...]
    """Path, name and the value that it no longer has."""
    lacks_the_branch: bool
    changed: tuple[tuple[Anchor, str], ...]
    """Anchors with symbols whose files have changed, and the fingerprints of those now."""

    def guess(self) -> Verdict:
        where = "gone or moved" if self.was_here else "not in this checkout"
        changes = [f"{name or path} is {where}" for path, name in self.missing]
        changes += [f"{name} is not {value} here" for _, name, value in self.revalued]
        return self.verdict(changes, stale=self.was_here and bool(changes))

    def verdict(self, changes: list[str], *, stale: bool) -> Verdict:
        if stale:
            return Verdict(True, (f"stale: {', '.join(changes[:3])}",))
        if self.lacks_the_branch:
            branch = self.memory.source.branch
            return Verdict(
                False, (f"from branch {branch}, whose changes are not in this checkout",)
            )
        return Verdict(False, tuple(changes[:3]))


def _doubt(memory: Memory, location: Location, head: tuple[str, str], tree: str) -> _Doubt | None:
    root, notes = location.place.root, memory.notes
    files = {a: snapshot(root, a.path) for a in notes.anchors if is_inside(a.path)}
    missing = [(anchor.path, "") for anchor, file in files.items() if not (file or anchor.implied)]
    missing += [
        (anchor.path, name)
        for anchor, file in files.items()
        if file and file.content and file.fingerprint != anchor.fingerprint
        for name in anchor.names
        if not any(other.holds(name) for other in files.values() if other)
    ]
    is_elsewhere = bool(notes.marks) and memory.source.branch not in ("", head[0])
    marked = (
        (snapshot(root, mark.path), mark.line) for mark in notes.marks if is_inside(mark.path)
    )
    lacks = is_elsewhere and not any(file and line in file.marks for file, line in marked)
    now = ((anchor, file.fingerprint if file else "") for anchor, file in files.items())
    changed = tuple(pair for pair in now if pair[0].symbols and pair[0].fingerprint != pair[1])
    revalued = tuple(
        (anchor.path, name, value)
        for anchor, file in files.items()
        if file and anchor.values and file.fingerprint != anchor.fingerprint
        for name, value in anchor.values
        if value not in file.assigned.get(name, [value])
    )
    if missing or changed:
        unwanted = unwanted_in(memory.whole_text[-_READ_CHARACTERS:])

        def is_wanted(name: str) -> bool:
            return unwanted.isdisjoint((name, name.rpartition("/")[2]))

        missing = [(path, name) for path, name in missing if is_wanted(name or path)]
        changed = tuple(
            (attrs.evolve(anchor, symbols=symbols), now)
            for anchor, now in changed
            if (symbols := tuple(each for each in anchor.symbols if is_wanted(each.name)))
        )
    if not (missing or revalued or lacks or changed):
        return None
    return _Doubt(memory, root, head, notes.tree == tree, tuple(missing), revalued, lacks, changed)


def _settle(doubt: _Doubt, location: Location, find: FindDefinitions) -> Verdict:
    history = history_of(location)
    anchors = {anchor.path: anchor for anchor in doubt.memory.notes.anchors}
    changes, was_merged = [], False

    def was_there(path: str, name: str = "") -> bool:
        return doubt.was_here or bool(history and history.ever_held(path, name))

    symbols = [(anchor, symbol) for anchor, _ in doubt.changed for symbol in anchor.symbols]
    # What an earlier release, or a turn, noted as a bare name may have moved too.
    known = {(anchor.path, symbol.name) for anchor, symbol in symbols}
    symbols += [(anchors[p], Symbol(n)) for p, n in doubt.missing if n and (p, n) not in known]
    asked = [symbol.name for _, symbol in symbols]
    indexed = find(location, asked)
    lost = [s.name for a, s in symbols if not whereabouts(doubt.root, a, s, indexed or {})]
    defined = {**(indexed or {}), **searched_definitions(history, lost)}
    moves, settled = [], set()
    for anchor, symbol in symbols:
        settled.add((anchor.path, symbol.name))
        if path := whereabouts(doubt.root, anchor, symbol, defined):
            settled.add((anchor.path, ""))
            moves += [f"{symbol.name} is now in {path}"] * (path != anchor.path)
        elif file := snapshot(doubt.root, anchor.path):
            # Patterns may miss a definition that an index once found.
            if indexed or not file.holds(symbol.name):
                gone = f"{symbol.name} is no longer in {anchor.path}"
                changes += [gone] * was_there(anchor.path, symbol.name)
        elif anchor.implied or indexed:
            settled.add((anchor.path, ""))
            gone = f"{symbol.name} is no longer in {anchor.path}"
            changes += [gone] * was_there(anchor.path, symbol.name)
    for path, name, value in doubt.revalued:
        changes += [f"{name} is no longer {value} in {path}"] * was_there(path)

    for path, name in doubt.missing:
        if (path, name) in settled:
            continue
        if not was_there(path):
            continue
        if moved := _new_path(anchors[path], doubt.root, history):
            file, was_merged = snapshot(doubt.root, moved), True
            lacking = (name for name in anchors[path].names if file and not file.holds(name))
            changes += [f"{name} is no longer in {moved}" for name in lacking]
        elif not (history and history.deletion_of(path) == doubt.memory.source.commit != ""):
            changes.append(f"{path} is gone")
    doubt = attrs.evolve(doubt, lacks_the_branch=doubt.lacks_the_branch and not was_merged)
    return doubt.verdict(changes or moves, stale=bool(changes))


def _new_path(anchor: Anchor, root: Path, history: History | None) -> str:
    path = anchor.path
    for _ in range(_MAX_RENAMES):
        if not (history and (renamed := history.new_name(path))):
            break
        if snapshot(root, path := renamed):
            return path
    # Moved without telling git: look for the same content.
    known = {
        anchor.fingerprint,
        fingerprint(history.content(history.head, path) if history else b""),
    }
    sizes = {each.partition(":")[0] for each in known} - {"0", ""}
    for other in (history.files() if history else _walk(root)) if sizes else ():
        with contextlib.suppress(OSError):
            file = str((root / other).stat().st_size) in sizes and snapshot(root, other)
            if file and file.fingerprint in known:
                return other
    return ""


def _walk(root: Path) -> Iterable[str]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    return (os.path.relpath(path, root) for path in itertools.islice(paths, _MAX_WALKED_FILES))


class Inspector:
    def __init__(self, find: FindDefinitions) -> None:
        self._find = find
        self._last: dict[_Doubt, Verdict] = {}
        self._running: dict[_Doubt, asyncio.Task[None]] = {}
        # One at a time, so that worker threads stay free for hooks.
        self._turn = asyncio.Lock()

    async def verdicts(
        self, memories: Sequence[Memory], location: Location, patience: float | None = None
    ) -> list[Verdict]:
        """With a `patience` in seconds, an earlier verdict or a guess stands in for a late one."""
        if location.place.gone or not any(memory.notes.tree for memory in memories):
            return [CURRENT] * len(memories)
        repository = location.place.repository
        head, tree = repository.head() if repository else ("", ""), tree_of(location)
        doubts = [_doubt(memory, location, head, tree) for memory in memories]
        tasks = {doubt: self._begin(doubt, location) for doubt in doubts if doubt}
        if awaited := [t for d, t in tasks.items() if patience is None or d not in self._last]:
            await asyncio.wait(awaited, timeout=patience)
        return [self._last.get(doubt) or doubt.guess() if doubt else CURRENT for doubt in doubts]

    def _begin(self, doubt: _Doubt, location: Location) -> asyncio.Task[None]:
        async def settle() -> None:
            try:
                async with self._turn:
                    self._last[doubt] = await asyncio.to_thread(
                        _settle, doubt, location, self._find
                    )
            finally:
                del self._running[doubt]
            if len(self._last) > _REMEMBERED:
                del self._last[next(iter(self._last))]

        if doubt not in self._running:
            self._running[doubt] = asyncio.create_task(settle())
        return self._running[doubt]
