"""Note, as a memory is made, what its files hold. No text of a file is kept."""

import heapq
import re
from collections.abc import Iterable

import attrs

from memorax.api.records import Anchor, Mark
from memorax.scope.locator import Location
from memorax.settings.codec import derive_id
from memorax.staleness.files import Snapshot, is_inside, line_marks, snapshot
from memorax.staleness.history import History
from memorax.staleness.symbols import FindDefinitions, sole_definers, symbols_in
from memorax.store.memory import COMMIT, Memory

_MAX_FILES, _MAX_NAMES, _MAX_MARKS = 12, 12, 6
_DEFINING = "def|fn|func|fun|function|class|struct|type|const|let|var|val|void|int|bool"
_READ_CHARACTERS = 20_000
_PATH = re.compile(r"(?<![\w./-])(?:[\w.-]{1,80}/){0,12}[\w.-]{1,80}\.[A-Za-z]\w{0,7}\b")
# A plain word counts only where it is written as code: in backticks, or called.
_NAME = re.compile(
    r"(?<=`)[A-Za-z_]\w{2,}(?=`)|\b[A-Za-z_]\w{2,}(?=\()|\b(?=\w*(?:\w_\w|[a-z][A-Z]))[A-Za-z_]\w+",
    re.ASCII,
)
# It looks like a path, so only an extension's definitions can tell that it is a name.
_MEMBER = re.compile(r"\b[A-Z]\w*(?:\.|::|#)([A-Za-z_]\w{2,})(?=[`(])", re.ASCII)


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
    return [
        memory if memory.notes.tree else _anchored(memory, location, tree, history, find)
        for memory in memories
    ]


def _anchored(
    memory: Memory,
    location: Location,
    tree: str,
    history: History | None,
    find: FindDefinitions | None,
) -> Memory:
    root, text = location.place.root, memory.whole_text[-_READ_CHARACTERS:]
    live = find is not None
    given = [path for path in memory.files if is_inside(path)]
    named = [path.removeprefix("./") for path in _PATH.findall(text)[:40] if is_inside(path)]
    if live and history:
        named += _found_by_name([path for path in named if not snapshot(root, path)], history)
    # The words of an old commit name code as it was before.
    names = (
        [] if memory.kind == COMMIT else list(dict.fromkeys(_NAME.findall(_PATH.sub(" ", text))))
    )
    members = [] if memory.kind == COMMIT else _MEMBER.findall(text)
    asked = list(dict.fromkeys(names + members))[:60]
    defined = (find(location, asked) if find else None) or {}
    anchors: list[Anchor] = []
    # "Never call sleep()" does not speak of the one file that happens to define a `sleep`.
    telling = [
        n for n in asked if not (n.isalpha() and n.islower()) or n in members or f"`{n}`" in text
    ]
    for path in dict.fromkeys(given + named + sole_definers(telling, defined)):
        if len(anchors) == _MAX_FILES:
            break
        if file := snapshot(root, path):
            implied = path not in given + named
            held = [] if implied else [name for name in names[:60] if _belongs_to(file, name)]
            symbols = list(symbols_in(path, telling if implied else asked, defined))
            anchors.append(
                Anchor(
                    path=path,
                    fingerprint=file.fingerprint,
                    names=tuple(held[:_MAX_NAMES]),
                    symbols=tuple(symbols[:_MAX_NAMES]),
                    implied=implied,
                )
            )
        elif not live and history and path in given and path in history.deleted_files():
            anchors.append(Anchor(path=path))
    marks = _marks(history, [anchor.path for anchor in anchors]) if live and history else ()
    if not (anchors or marks):
        return memory
    notes = attrs.evolve(memory.notes, anchors=tuple(anchors), marks=marks, tree=tree)
    return attrs.evolve(memory, notes=notes)


def _belongs_to(file: Snapshot, name: str) -> bool:
    """A plain word such as `print` is the file's own only where the file defines it."""
    if not file.holds(name):
        return False
    defined = rf"\b(?:{_DEFINING})\s+(?:\([^)]*\)\s*)?{name}\b|(?m:^[ \t]*{name}\s*[:=])"
    return (
        not name.isalpha() or not name.islower() or bool(re.search(defined.encode(), file.content))
    )


def _found_by_name(names: list[str], history: History) -> list[str]:
    files = history.files() if names else []
    matches = ([file for file in files if file.endswith(f"/{name}")] for name in set(names))
    return [found[0] for found in matches if len(found) == 1]


def _marks(history: History, paths: list[str]) -> tuple[Mark, ...]:
    """Sample the lines that this branch has added. They survive a squash merge; commits do not."""
    base = history.branch_point()
    marks = _added_lines(history, base, paths)
    if not marks and base != history.head:
        marks = _added_lines(history, base, history.changed_since(base)[:_MAX_MARKS])
    return marks


def _added_lines(history: History, base: str, paths: list[str]) -> tuple[Mark, ...]:
    lengths: dict[Mark, int] = {}
    for path in paths:
        if file := snapshot(history.root, path):
            before = line_marks(history.content(base, path))
            lengths |= {Mark(path, n): size for n, size in file.marks.items() if n not in before}
    return tuple(heapq.nlargest(_MAX_MARKS, lengths, key=lengths.__getitem__))
