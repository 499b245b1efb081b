"""A lesson: one error, the ways that got past it, and the evidence for and against them."""

import json
import math
from collections.abc import Container, Sequence
from datetime import datetime
from typing import Self

import attrs

from memorax.lessons import commands
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.store.memory import Memory

_MOST_WAYS, _MOST_SIGHTINGS = 8, 400


@attrs.frozen(kw_only=True)
class Way:
    failed: str
    worked: tuple[str, ...]
    again: bool = False
    at: datetime
    turn: str = ""
    """The memory of the turn that showed it."""

    @property
    def advice(self) -> str:
        steps = ", then ".join(map(code, self.worked))
        return f"{steps}, then the same command" if self.again else steps

    @property
    def kind(self) -> tuple[object, ...]:
        return commands.actions(self.failed), [commands.outline(step) for step in self.worked]

    def in_common_with(self, other: "Way") -> "Way":
        worked = tuple(map(commands.in_common, self.worked, other.worked))
        return attrs.evolve(
            self, failed=commands.in_common(self.failed, other.failed), worked=worked
        )


@attrs.frozen(kw_only=True)
class Sighting:
    at: datetime
    session: str
    """A digest."""
    failures: int


@attrs.frozen(kw_only=True)
class Lesson:
    shape: str
    error: str
    error_from: str = ""
    ways: tuple[Way, ...] = ()
    """The latest first."""
    sightings: dict[str, Sighting] = attrs.field(factory=dict)
    """By the turn's memory, so that reading one again changes nothing."""
    doubts: dict[str, datetime] = attrs.field(factory=dict)
    """By a digest of the session in which the advice failed, or the old command worked."""

    @classmethod
    def of(cls, memory: Memory) -> Self | None:
        """None for a memory of this kind that a user wrote or imported in another form."""
        try:
            lesson = codec.decode(memory.data, cls, "a lesson")
        except MemoraxError:
            return None
        return lesson if lesson.ways else None

    @property
    def data(self) -> str:
        return json.dumps(codec.converter.unstructure(self))

    @property
    def text(self) -> str:
        way = most_typical(self.ways)
        return f"{code(way.failed)} failed: {self.error or self.shape}\nWhat worked: {way.advice}"

    @property
    def failures(self) -> int:
        return sum(sighting.failures for sighting in self.sightings.values())

    @property
    def sessions(self) -> int:
        return len({sighting.session for sighting in self.sightings.values()})

    @property
    def last_at(self) -> datetime:
        return max([self.ways[0].at, *(sighting.at for sighting in self.sightings.values())])

    @property
    def strength(self) -> float:
        """From 1 down to 0, at which it retires. Only doubts since it last helped count."""
        doubts = sum(at > self.ways[0].at for at in self.doubts.values())
        return max(1 - doubts / (2 + int(math.log2(self.sessions or 1))), 0)

    @property
    def cost(self) -> float:
        return self.failures * self.strength

    def concerns(self, command: str) -> bool:
        """The same words from another program, or from a script that it runs, are another error."""

        def tools(command: str) -> set[tuple[str, str]]:
            return {action.partition(" ")[:2] for action in commands.actions(command)}

        own = tools(command)
        is_named = any(program in self.shape.split() for program, _ in own)
        return is_named or any((own - {("cd", "")}) & tools(way.failed) for way in self.ways)

    def with_way(self, way: Way) -> Self:
        rivals = [way, *(each for each in self.ways if each.kind == way.kind)]
        ways = [max(rivals, key=lambda w: w.at), *(w for w in self.ways if w.kind != way.kind)]
        ways.sort(key=lambda each: each.at, reverse=True)
        return attrs.evolve(self, ways=tuple(ways[:_MOST_WAYS]))

    def seen(self, turn: str, sighting: Sighting) -> Self:
        latest = sorted((self.sightings | {turn: sighting}).items(), key=lambda pair: pair[1].at)
        return attrs.evolve(self, sightings=dict(latest[-_MOST_SIGHTINGS:]))

    def without(self, turns: Container[str]) -> Self:
        """Drop all that these turns taught."""
        return attrs.evolve(
            self,
            error="" if self.error_from in turns else self.error,
            ways=tuple(way for way in self.ways if way.turn not in turns),
            sightings={turn: seen for turn, seen in self.sightings.items() if turn not in turns},
        )

    def doubted(self, session: str, at: datetime) -> Self:
        if at <= self.ways[0].at or not self.strength:
            return self
        current = {key: when for key, when in self.doubts.items() if when > self.ways[0].at}
        return attrs.evolve(self, doubts={session: at} | current)


def most_typical(ways: Sequence[Way]) -> Way:
    """The one that adds what most of the ways add, in the fewest characters."""

    def added(way: Way) -> set[str]:
        return commands.words_of(" ".join(way.worked)) - commands.words_of(way.failed)

    def support(way: Way) -> float:
        shared = sum(len(added(way) & added(other)) for other in ways if other is not way)
        return (1 + shared) / len(way.advice + way.failed)

    return max(ways, key=support)


def code(command: str) -> str:
    return f"`{command.replace('`', chr(39))}`"
