"""What all requests share: who sends them, and how each names its operation and response."""

import enum
import os
import re
from collections.abc import Iterable
from typing import Any, Generic, TypeVar, get_args

import attrs
from attrs import validators

Response = TypeVar("Response")
POSITIVE = validators.ge(1)
UP_TO_1000 = validators.and_(POSITIVE, validators.le(1000))


@attrs.frozen(kw_only=True)
class Agent:
    client: str = ""
    session: str = ""


class Reach(enum.StrEnum):
    """Which projects a caller may read. A closed one is sealed, off, or limited to some clients."""

    ALL = "all"
    OWN_AND_OPEN = "own-and-open"
    OPEN = "open"
    """The answer may leave the machine."""


@attrs.frozen(kw_only=True)
class Caller:
    """Sent in the same JSON object as the request, so no request has a field of these names."""

    cwd: str = ""
    scope: str = ""
    """In place of `cwd`, for a scope that may have no folder on this machine."""
    agent: Agent | None = None
    """Set when a model asks. Project rules bind it; they do not bind the user."""
    reach: Reach = Reach.ALL

    @property
    def is_bound(self) -> bool:
        return bool(self.agent) or self.reach is not Reach.ALL


class Request(Generic[Response]):
    """`OfKindRequest(Request[Stored])` declares the operation "of-kind", which gives a `Stored`."""

    __slots__ = ()

    @classmethod
    def operation(cls) -> str:
        return re.sub(r"\B(?=[A-Z])", "-", cls.__name__.removesuffix("Request")).lower()

    @classmethod
    def response_type(cls) -> type[Response]:
        bases: Any = vars(cls)["__orig_bases__"]
        kind: type[Response] = get_args(bases[0])[0]
        return kind


@attrs.frozen
class Nothing:
    pass


def names(given: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> tuple[str, ...]:
    """Take one id or path, or several. A lone string must not pass for a list of its letters."""
    return tuple(map(str, [given] if isinstance(given, str | os.PathLike) else given))


def path_name(given: str | os.PathLike[str]) -> str:
    return os.fspath(given)
