"""The lessons of all projects, kept at hand: a tool hook cannot wait for a scope to load."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Notes, Source, Status
from memorax.curation.changes import active, ended, noted
from memorax.lessons import commands
from memorax.lessons.advice import Known
from memorax.lessons.lesson import Lesson
from memorax.lessons.updates import doubted_here, learned
from memorax.store.concurrency import LoadedOnce
from memorax.store.library import Library, Witness
from memorax.store.memory import LESSON, Memory

_SEVERAL_PROJECTS = 2


class LessonBook:
    def __init__(self, library: Library, takes_part: Callable[[str], bool]) -> None:
        """`takes_part` tells whether a scope gives and gets the lessons of the machine."""
        self._library, self._takes_part = library, takes_part
        self._books = LoadedOnce(self._load)
        self._common: dict[tuple[str, ...], Known | None] = {}
        library.followers.append(self._follow)

    async def of(self, scope: str) -> list[Known]:
        """Give those that may be told."""
        return list(filter(_holds, (await self._books.get(LESSON))[scope].values()))

    async def of_machine(self, scope: str) -> list[Known]:
        """Give what several other projects met too, with the ways that name nothing of theirs."""
        books = await self._books.get(LESSON)
        own = books[scope]
        found: defaultdict[str, list[Known]] = defaultdict(list)
        for other, book in books.items():
            for key, known in book.items() if other != scope else ():
                if key not in own and _holds(known) and not known.memory.source.author:
                    found[key].append(known)
        shared, takes_part = [], functools.cache(self._takes_part)
        for witnesses in found.values():
            if len(witnesses) >= _SEVERAL_PROJECTS:
                open_ones = [each for each in witnesses if takes_part(each.memory.scope)]
                if len(open_ones) >= _SEVERAL_PROJECTS and (common := self._shared(open_ones)):
                    shared.append(common)
        return shared if shared and takes_part(scope) else []

    async def learn(
        self,
        scope: str,
        turns: Sequence[sdk.Turn],
        source: Source,
        root: Path,
        witness: Witness | None = None,
    ) -> int:
        """Take in cleaned turns, oldest first, and give how many lessons are new."""
        if not any(turn.steps for turn in turns):
            return 0
        shelf = await self._library.shelf(scope)
        foreign = {each.memory.id: each.lesson for each in await self.of_machine(scope)}
        async with self._library.change(scope, witness) as changed:
            stored = (memory for memory in shelf.values() if memory.kind == LESSON)
            before = {memory.id: lesson for memory in stored if (lesson := Lesson.of(memory))}
            lessons = dict(before)
            for turn in turns:
                lessons |= learned(lessons, turn, source, root)
                lessons = doubted_here(foreign, turn, source) | lessons
            for key, lesson in lessons.items():
                if lesson != before.get(key) and (
                    memory := _updated(shelf.get(key), lesson, source)
                ):
                    changed[key] = attrs.evolve(memory, scope=scope, id=key)
            return len(changed.keys() - before.keys())

    async def unlearn(self, memories: Sequence[Memory]) -> list[Memory]:
        """Take out what these turns taught, and give the lessons as they were."""
        books, turns = await self._books.get(LESSON), {memory.id for memory in memories}
        known = [each for scope in {m.scope for m in memories} for each in books[scope].values()]
        affected = [each.memory for each in known if each.lesson.without(turns) != each.lesson]

        def without(memory: Memory) -> Memory:
            lesson = (whole := Lesson.of(memory)) and whole.without(turns)
            if not (lesson and lesson.ways):
                return memory.tombstone(withdrawn=memory.status is not Status.FORGOTTEN)
            text = memory.text if memory.notes.edited else lesson.text
            return attrs.evolve(memory, text=text, data=lesson.data)

        await self._library.revise(affected, without)
        return affected

    def _shared(self, witnesses: list[Known]) -> Known | None:
        """Cached, since every command of every agent asks."""
        key = (witnesses[0].memory.id, *(each.memory.scope for each in witnesses))
        if key not in self._common:
            self._common[key] = _in_common(witnesses)
        return self._common[key]

    async def _load(self, _kind: str) -> defaultdict[str, dict[str, Known]]:
        books: defaultdict[str, dict[str, Known]] = defaultdict(dict)
        for memory in await self._library.of_kind(LESSON):
            if lesson := Lesson.of(memory):
                books[memory.scope][memory.id] = Known(memory, lesson)
        return books

    async def _follow(self, scope: str, ids: Sequence[str]) -> None:
        shelf = await self._library.lazy_shelf(scope)
        if lessons := [shelf[key] for key in ids if key in shelf and shelf[key].kind == LESSON]:
            book = (await self._books.get(LESSON))[scope]
            self._common.clear()
            for memory in lessons:
                if lesson := Lesson.of(memory):
                    book[memory.id] = Known(memory, lesson)
                else:
                    book.pop(memory.id, None)


def _holds(known: Known) -> bool:
    return known.memory.status is Status.ACTIVE and not known.memory.notes.wrong


def _updated(earlier: Memory | None, lesson: Lesson, source: Source) -> Memory | None:
    """What the user forgot stays out, and what they reworded keeps their words."""
    if earlier is None or earlier.notes.withdrawn:
        earlier = Memory(
            scope="",
            id="",
            kind=LESSON,
            text="",
            created_at=lesson.last_at.astimezone(UTC),
            source=attrs.evolve(source, session=""),  # many sessions may add to it
            notes=Notes(managed=True),
        )
    if earlier.status is Status.FORGOTTEN:
        return None
    text = earlier.text if earlier.notes.edited else lesson.text
    memory = attrs.evolve(earlier, text=text, data=lesson.data)
    if not lesson.strength and memory.status is Status.ACTIVE:
        return noted(ended(memory, Status.ARCHIVED), retired=True)
    if lesson.strength and memory.notes.retired:
        return noted(active(memory), retired=False)
    return memory


def _in_common(witnesses: list[Known]) -> Known | None:
    """Of another project's commands, only what both did alike may be told."""
    first, second, *_ = sorted(witnesses, key=lambda each: each.lesson.last_at, reverse=True)
    ways = [
        way.in_common_with(other)
        for way in first.lesson.ways
        for other in second.lesson.ways
        if way.kind == other.kind
    ]
    ways = [
        w for w in ways if w.again or commands.words_of(w.worked[-1]) != commands.words_of(w.failed)
    ]
    if not ways or first.memory.notes.edited or second.memory.notes.edited:
        return None
    sightings = {key: seen for each in witnesses for key, seen in each.lesson.sightings.items()}
    error = commands.in_common(first.lesson.error, second.lesson.error)
    lesson = attrs.evolve(
        first.lesson, error=error, error_from="", ways=tuple(ways), sightings=sightings
    )
    return Known(first.memory, lesson)
