"""Note, as a memory is made, what its files hold. No text of a file is kept."""

import functools
import heapq
from collections.abc import Iterable

import attrs

from memorax.api.records import Anchor, Mark
from memorax.scope.locator import Location
from memorax.settings.codec import derive_id
from memorax.staleness import mentions
from memorax.staleness.files import Snapshot, is_inside, line_marks, snapshot
from memorax.staleness.history import History
from memorax.staleness.symbols import (
    FindDefinitions,
    searched_definitions,
    sole_definers,
    symbols_in,
)
from memorax.store.memory import COMMIT, Memory

_MAX_FILES, _MAX_NAMES, _MAX_MARKS = 12, 12, 6
_READ_CHARACTERS = 20_000


def tree_of(location: Location) -> str:
    """Name a checkout on its present branch."""
    repository = location.place.repository
    return derive_id(location.checkout.id, repository.head()[0] if repository else "")


def history_of(location: Location) -> History | None:
    repository = location.place.repository
    return History.at(location.place.root, repository.head()[1]) if repository else None


def anchored(
    memories: Iterable[Memory], location: Location, find: FindDefinitions | None = None
) -> list[Memory]:
    """Give `find` for memories made this moment. Others are imported, and speak of older code."""
    tree, history = tree_of(location), history_of(location)
    branch = _Branch(history) if history and find else None
    return [
        memory if memory.notes.tree else _anchored(memory, location, tree, history, find, branch)
        for memory in memories
    ]


def _anchored(
    memory: Memory,
    location: Location,
    tree: str,
    history: History | None,
    find: FindDefinitions | None,
    branch: "_Branch | None",
) -> Memory:
    root, text = location.place.root, memory.whole_text[-_READ_CHARACTERS:]
    live = find is not None
    given = [path for path in memory.files if is_inside(path)]
    named = [path for path in mentions.paths_in(text)[:40] if is_inside(path)]
    if live and history:
        named += _found_by_name([path for path in named if not snapshot(root, path)], history)
    # The words of an old commit name code as it was before.
    text = "" if memory.kind == COMMIT else text
    names, members = mentions.names_in(text)[:60], mentions.members_in(text)
    asked = list(dict.fromkeys(names + members))[:60]
    # "Never call sleep()" does not speak of the one file that happens to define a `sleep`.
    telling = [
        n for n in asked if not (n.isalpha() and n.islower()) or n in members or f"`{n}`" in text
    ]
    defined = dict((find(location, asked) if find else None) or {})
    if live and memory.is_saved:  # a turn names too much in passing
        unknown = [name for name in telling if not defined.get(name)]
        defined |= searched_definitions(history, unknown, in_a_hurry=True)
    anchors: list[Anchor] = []
    for path in dict.fromkeys(given + named + sole_definers(telling, defined)):
        if len(anchors) == _MAX_FILES:
            break
        if file := snapshot(root, path):
            implied = path not in given + named
            held = [] if implied else [name for name in names if _belongs_to(file, name)]
            values = {}
            if memory.is_saved:
                held += (
                    [] if implied else [n for n in mentions.titled_words(text) if n in file.defined]
                )
                values = dict(mentions.stated_values(text, file.assigned))
            symbols = list(symbols_in(path, telling if implied else asked, defined))
            anchors.append(
                Anchor(
                    path=path,
                    fingerprint=file.fingerprint,
                    names=tuple(dict.fromkeys(held))[:_MAX_NAMES],
                    symbols=tuple(symbols[:_MAX_NAMES]),
                    values=tuple(values.items())[:_MAX_NAMES],
                    implied=implied,
                )
            )
        elif not live and history and path in given and path in history.deleted_files():
            anchors.append(Anchor(path=path))
    marks = branch.marks([anchor.path for anchor in anchors]) if branch else ()
    if not (anchors or marks):
        return memory
    notes = attrs.evolve(memory.notes, anchors=tuple(anchors), marks=marks, tree=tree)
    return attrs.evolve(memory, notes=notes)


def _belongs_to(file: Snapshot, name: str) -> bool:
    """A plain word such as `print` is the file's own only where the file defines it."""
    is_plain = name.isalpha() and (name.islower() or name.istitle())
    return file.holds(name) and (not is_plain or name in file.defined or name in file.assigned)


def _found_by_name(names: list[str], history: History) -> list[str]:
    files = history.files() if names else []
    matches = ([file for file in files if file.endswith(f"/{name}")] for name in set(names))
    return [found[0] for found in matches if len(found) == 1]


@attrs.define(slots=False)
class _Branch:
    """Asks git once for a whole batch of memories."""

    history: History

    def marks(self, paths: list[str]) -> tuple[Mark, ...]:
        """Sample the lines that it has added. They survive a squash merge; commits do not."""
        return _added_lines(self.history, self._base, paths) or self._any_marks

    @functools.cached_property
    def _base(self) -> str:
        return self.history.branch_point()

    @functools.cached_property
    def _any_marks(self) -> tuple[Mark, ...]:
        changed = self.history.changed_since(self._base) if self._base != self.history.head else []
        return _added_lines(self.history, self._base, changed[:_MAX_MARKS])


def _added_lines(history: History, base: str, paths: list[str]) -> tuple[Mark, ...]:
    lengths: dict[Mark, int] = {}
    for path in paths:
        if file := snapshot(history.root, path):
            before = line_marks(history.content(base, path))
            lengths |= {Mark(path, n): size for n, size in file.marks.items() if n not in before}
    return tuple(heapq.nlargest(_MAX_MARKS, lengths, key=lengths.__getitem__))
