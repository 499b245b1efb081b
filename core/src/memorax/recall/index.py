"""One scope's memories, with those of the user's scope, arranged for search."""

import math
import zlib
from array import array
from collections.abc import Callable, Iterable
from datetime import datetime

import attrs

from memorax.api.records import PERSONAL_KINDS, Echo, LinkKind, Notes, Source, Status
from memorax.recall import cues, memory_vectors, pastes
from memorax.recall.blends import Blends
from memorax.recall.habits import Habits
from memorax.recall.keywords import Keywords
from memorax.recall.threads import Threads
from memorax.scope.registry import USER_SCOPE
from memorax.settings.codec import derive_id
from memorax.store.lazy_list import LazyList
from memorax.store.memory import COMMIT, FACT, PLAN, TURN, Memory
from memorax.text.passages import worth_reading
from memorax.text.terms import foreign_stems, terms

_SHORT_REPORT_CHARACTERS = 250
# A term's rarity is judged as if among this many more memories, so that ten suffice.
_PRIOR_MEMORIES = 50

_Key = tuple[str, str]


class Index:
    """Rows only grow: a changed memory leaves its row behind, unlisted, and takes a new one."""

    def __init__(self, memories: LazyList[Memory] | None = None) -> None:
        """`memories` are a snapshot's; `index_snapshot.py` restores the rest."""
        self.memories = LazyList[Memory]() if memories is None else memories
        self.threads = Threads(self.memories)
        self.words = Keywords(k1=0.9, b=0.4)
        self.request_words = Keywords(k1=0.9, b=0.4)
        self.path_words = Keywords(k1=1.2, b=0.75)
        self.foreign_words = Keywords(k1=0.9, b=0)
        self.listed, self.asks, self.is_filler = bytearray(), bytearray(), bytearray()
        self.is_knowledge = bytearray()
        """Whether a row is of a kind that a prompt may be told."""
        self.habits = Habits()
        self.log_length, self.time = array("f"), array("d")
        self.branch = array("I")
        """See `branch_of`."""
        self.vectors = LazyList[bytes]()
        self.embedded = bytearray()
        self.unembedded: dict[str, list[int]] = {}
        """The rows that wait for vectors, by digest, oldest first."""
        self.blends = Blends()
        self.rows: dict[str, dict[str, int]] = {}
        """By scope and id."""
        self.earlier: dict[int, list[int]] = {}
        """By a memory's row, those of its earlier wordings."""
        self.has_retired = False
        """It holds a text that is no longer its memory's, and must not be written to disk."""
        self.document_rows: list[int] = []
        self.imported_rows: set[int] = set()
        """Those with `origins`."""
        self.of_kind: dict[str, array[int]] = {}
        self.echo_rows: dict[str, set[int]] = {}
        self.linking: dict[str, set[_Key]] = {}
        """Those that link to an id or overrule it, or did so once."""

    def put(self, scope: str, memory_id: str, memory: Memory | None) -> None:
        key = (scope, memory_id)
        if memory and memory.status is Status.FORGOTTEN:
            memory = None
        rows = self.rows.setdefault(scope, {})
        row = rows.get(memory_id)
        overruled = () if row is None else self.memories[row].notes.overrules
        if row is not None and memory and _is_same_text(self.memories[row], memory):
            self.memories[row] = memory
        else:
            for each in () if row is None else (rows.pop(memory_id), *self.earlier.pop(row, ())):
                self._retire(each)
            if memory:
                row = rows[memory_id] = self._append(memory, is_current=True)
                if wordings := _earlier_wordings(memory):
                    self.earlier[row] = [self._append(each, is_current=False) for each in wordings]
        if memory and row is not None:
            if memory.notes.origins:
                self.imported_rows.add(row)
            for echo in memory.notes.echoes:
                self.echo_rows.setdefault(echo.id, set()).add(row)
            for target in (*(link.target for link in memory.notes.links), *memory.notes.overrules):
                self.linking.setdefault(target, set()).add(key)
            overruled += memory.notes.overrules
            self._relist(row)
        for target in overruled:
            if (row := self._own_row(USER_SCOPE, target)) is not None:
                self._relist(row)
        for source in (memory_id, *overruled):
            for row in self.echo_rows.get(source, ()):
                self._relist(row)

    def row_of(self, scope: str, memory_id: str) -> int | None:
        row = self._own_row(scope, memory_id)
        return self._own_row(USER_SCOPE, memory_id) if row is None else row

    def _own_row(self, scope: str, memory_id: str) -> int | None:
        return self.rows.get(scope, {}).get(memory_id)

    def linking_to(self, target: str) -> list[int]:
        """Give the rows that may link to an id. Their links tell whether they still do."""
        rows = (self._own_row(*key) for key in self.linking.get(target, ()))
        return sorted(row for row in rows if row is not None)

    def overruling(self, memory: Memory) -> list[Memory]:
        """Give this project's memories that have won over one for all projects."""
        if memory.scope != USER_SCOPE:
            return []
        rivals = (self.memories[row] for row in self.linking_to(memory.id))
        return [m for m in rivals if memory.id in m.notes.overrules and not m.notes.wrong]

    def held_at(self, moment: datetime) -> bytearray:
        """Mark the rows that were active then."""
        held = bytearray(len(self.memories))
        for current in (row for rows in self.rows.values() for row in rows.values()):
            for row in (*self.earlier.get(current, ()), current):
                memory = self.memories[row]
                ended = self.memories[current].notes.ended_at
                ends = [end for end in (memory.notes.ended_at, ended) if end]
                known = bool(ends) or memory.status is Status.ACTIVE
                if known and memory.created_at <= moment and all(moment < end for end in ends):
                    held[row] = True
                    break
        return held

    def _relist(self, row: int) -> None:
        memory = self.memories[row]
        is_current = self._own_row(memory.scope, memory.id) == row
        sources_hold = all(self._holds(memory.scope, echo) for echo in memory.notes.echoes)
        holds = memory.status is Status.ACTIVE and not self.overruling(memory)
        self.listed[row] = is_current and holds and sources_hold

    def _holds(self, scope: str, echo: Echo) -> bool:
        source = None if (row := self.row_of(scope, echo.id)) is None else self.memories[row]
        if source is None or source.status is Status.SUPERSEDED or source.notes.wrong:
            return False
        return echo_of(source) == echo and not self.overruling(source)

    def _retire(self, row: int) -> None:
        self.listed[row], self.has_retired = False, True
        self.threads.remove(row)
        digest = self.memories[row].digest()
        if row in self.unembedded.get(digest, ()):
            self.unembedded[digest].remove(row)
            if not self.unembedded[digest]:
                del self.unembedded[digest]

    def _append(self, memory: Memory, *, is_current: bool) -> int:
        row = len(self.memories)
        self.memories.append(memory)
        self.listed.append(False)
        self.document_rows += [row] * bool(memory.notes.document_of)
        self.of_kind.setdefault(memory.kind, array("i")).append(row)
        self.threads.add(row, linked=is_current and memory.kind != PLAN)

        text = pastes.without_library_frames(memory.whole_text)
        words, paths = terms(text), terms(" ".join(memory.files))
        words += terms(" ".join((*memory.labels, *_linked_symbols(memory))))
        commit = terms(memory.source.commit) if memory.kind == COMMIT else []
        self.words.add(words + paths + commit)
        self.path_words.add(paths)
        self.foreign_words.add(foreign_stems(text))
        request = pastes.read(memory.user).gist or memory.text.partition("\n")[0][:700]
        self.request_words.add(terms(" ".join((request, *memory.labels))))
        self.is_filler.append(_is_filler(memory, request))
        is_told_apart = memory.notes.managed or memory.kind in PERSONAL_KINDS
        is_told_apart = is_told_apart or bool(cues.only_remembers(memory.user))
        self.is_knowledge.append(not (self.is_filler[row] or is_told_apart))
        if is_current and (memory.user or memory.kind == PLAN):
            self.habits.add(memory.user or memory.text, self.threads.session[row])
        self.asks.append(not memory.user and "?" in text[-80:])
        self.log_length.append(math.log(min(len(text), 2000) + 1))
        self.time.append(memory.created_at.timestamp())

        self.branch.append(branch_of(memory.source))
        self.blends.grow()
        self.vectors.append(b"")
        self.embedded.append(False)
        self.unembedded.setdefault(memory.digest(), []).append(row)
        return row

    def attach(self, digest: str, vectors: bytes) -> bool:
        """Give False if no memory waits for these."""
        rows = self.unembedded.pop(digest, [])
        for row in rows:
            self.vectors[row], self.embedded[row] = vectors, True
            self.blends[row] = memory_vectors.blend(vectors)
        return bool(rows)

    def likeness(self, row: int, other: int) -> float | None:
        """Give the cosine of two memories, or None without their vectors."""
        if not (self.embedded[row] and self.embedded[other]):
            return None
        first, second = self.blends[row], self.blends[other]
        return float(first @ second / math.sqrt((first @ first) * (second @ second)))

    def rarity(self, term: str) -> float:
        """Give 1 for a term that no memory holds, falling towards 0 as all do."""
        total = len(self.memories) + _PRIOR_MEMORIES
        return 1 - math.log(self.words.holders(term) + 1) / math.log(total + 1)

    def passages_for(self, row: int, wanted: Iterable[str]) -> dict[int, str]:
        known = sorted(filter(self.words.holders, wanted), key=self.words.holders)
        return worth_reading(self.memories[row].text, known)

    def coverage(self, wanted: Iterable[str], text: str) -> float:
        """Give the share of the terms that the text holds, rare ones counting most."""
        return self._share(wanted, set(terms(text)).__contains__)

    def coverage_of(self, wanted: Iterable[str], row: int) -> float:
        return self._share(wanted, lambda term: self.words.holds(row, term))

    def _share(self, wanted: Iterable[str], is_held: Callable[[str], bool]) -> float:
        weights = {term: self.rarity(term) ** 2 for term in wanted}
        return sum(w for term, w in weights.items() if is_held(term)) / (sum(weights.values()) or 1)


def branch_of(source: Source) -> int:
    """A number that all memories from one branch of one checkout share."""
    return zlib.crc32(f"{source.checkout} {source.branch}".encode(errors="replace"))


def echo_of(source: Memory) -> Echo:
    """An answer that passed on an open task no longer holds once the task is done."""
    digest = source.digest()
    return Echo(source.id, derive_id(digest, *source.labels) if source.labels else digest)


def _is_same_text(one: Memory, other: Memory) -> bool:
    def indexed(memory: Memory) -> tuple[object, ...]:
        said = (memory.user, memory.text, *memory.labels, *_linked_symbols(memory))
        # The rows of its earlier wordings hold these two as well.
        return said, memory.files, memory.order, memory.history, memory.history and memory.data

    return indexed(one) == indexed(other)


def _linked_symbols(memory: Memory) -> list[str]:
    return [link.target for link in memory.notes.links if link.kind is LinkKind.SYMBOL]


def _earlier_wordings(memory: Memory) -> list[Memory]:
    """Give what a search of the past can find. A turn's drafts were never held to be true."""
    history = memory.history if memory.notes.edited or memory.kind != TURN else ()
    return [
        attrs.evolve(memory, user=old.user, text=old.text, notes=Notes(ended_at=old.replaced_at))
        for old in history
    ]


def _is_filler(memory: Memory, request: str) -> bool:
    """Whether this is a turn such as "commit it", with a short report and no file changed."""
    if memory.kind not in (TURN, FACT, COMMIT):
        return False
    if memory.files or len(memory.text) > _SHORT_REPORT_CHARACTERS:
        return False
    return cues.is_small_talk(request if memory.user else memory.text) and not cues.explains(
        memory.text
    )
