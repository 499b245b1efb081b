"""The typed client: one method for each public request."""

import contextlib
import functools
import inspect
import json
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar

import attrs

from memorax.api.change_feed import Changes, ChangesRequest, FetchRequest, ReceiveRequest
from memorax.api.curation import (
    ConflictsRequest,
    DoubtsRequest,
    JudgeRequest,
    ResolveRequest,
    StaleRequest,
)
from memorax.api.host import AllOfRequest, KeepRequest
from memorax.api.memories import (
    AddRequest,
    EditRequest,
    ForgetRequest,
    LinksRequest,
    ListRequest,
    RestoreRequest,
    ShowRequest,
    WhyRequest,
    WriteManyRequest,
    WriteRequest,
)
from memorax.api.request import Caller, Request, Response
from memorax.api.scopes import ActivityRequest, ScopesRequest, SessionRequest, SessionsRequest
from memorax.api.search import ConcerningRequest, LessonsRequest, RecallRequest, SearchRequest
from memorax.api.trace import TraceRequest
from memorax.settings import codec
from memorax.settings.errors import MemoraxError, Refusal

Transport = Callable[[str, dict[str, Any]], dict[str, Any]]
"""Carries one operation's JSON to the backend, and its answer back."""

# In the first release the hosts were protocols, which a plugin's own protocols may extend.
if TYPE_CHECKING:

    class Interface: ...

else:
    Interface = Protocol

_Fields = ParamSpec("_Fields")
_Part = TypeVar("_Part")


def _part_of(
    request: Callable[_Fields, Request[Response]], part: Callable[[Response], _Part]
) -> Callable[Concatenate["Connection", _Fields], _Part]:
    """Make a method that takes the fields of a request, and gives a part of the response."""

    signature = inspect.signature(request)

    @functools.wraps(request, assigned=["__doc__"], updated=[])
    def method(self: "Connection", /, *args: _Fields.args, **kwargs: _Fields.kwargs) -> _Part:
        signature.bind(*args, **kwargs)  # a mistyped key is a TypeError, as in any call
        try:
            asked = request(*args, **kwargs)
            json.dumps(codec.converter.unstructure(asked))
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            hint = f"the arguments are {signature.replace(return_annotation=signature.empty)}"
            raise Refusal(f"the request is not valid: {error}.", hint) from error
        return part(self._ask(asked))

    fields = signature.parameters.values()
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    vars(method)["__signature__"] = inspect.Signature([own, *fields])
    return method


def _whole(
    request: Callable[_Fields, Request[Response]],
) -> Callable[Concatenate["Connection", _Fields], Response]:
    return _part_of(request, lambda response: response)


def send(transport: Transport, caller: Caller, request: Request[Response]) -> Response:
    body = codec.converter.unstructure(request) | codec.converter.unstructure(caller)
    return codec.converter.structure(transport(request.operation(), body), request.response_type())


class Connection(Interface):
    """One project's memory. The backend starts if need be; what it refuses raises a `Refusal`."""

    _transport: Transport
    _caller: Caller

    def in_scope(self, scope: str) -> "Connection":
        """Turn to another project, by its id in `scopes()`. An agent's tool stays in its own."""
        return Bound(self._transport, attrs.evolve(self._caller, scope=scope))

    def follow(self, after: int, scopes: Sequence[str] = ()) -> Iterator[Changes]:
        """Give the pages of `changes` from a cursor to the present. There is at least one."""
        while True:
            yield (page := self.changes(after=after, scopes=scopes))
            if not page.more:
                return
            after = page.cursor

    def _ask(self, request: Request[Response]) -> Response:
        with as_refusal():
            return send(self._transport, self._caller, request)

    add = _whole(AddRequest)
    edit = _whole(EditRequest)
    write = _whole(WriteRequest)
    write_many = _part_of(WriteManyRequest, lambda done: done.outcomes)
    forget = _whole(ForgetRequest)
    restore = _whole(RestoreRequest)

    show = _whole(ShowRequest)
    why = _whole(WhyRequest)
    list = _whole(ListRequest)
    links = _part_of(LinksRequest, lambda found: found.linked)

    recall = _whole(RecallRequest)
    concerning = _part_of(ConcerningRequest, lambda found: found.results)
    lessons = _part_of(LessonsRequest, lambda found: found.lessons)
    search = _part_of(SearchRequest, lambda found: found.results)

    judge = _whole(JudgeRequest)
    conflicts = _part_of(ConflictsRequest, lambda found: found.conflicts)
    resolve = _whole(ResolveRequest)
    doubts = _part_of(DoubtsRequest, lambda found: found.doubts)
    stale = _whole(StaleRequest)

    sessions = _whole(SessionsRequest)
    session = _whole(SessionRequest)
    activity = _whole(ActivityRequest)
    scopes = _part_of(ScopesRequest, lambda found: found.scopes)
    trace = _part_of(TraceRequest, lambda found: found.events)

    changes = _whole(ChangesRequest)
    fetch = _part_of(FetchRequest, lambda found: found.records)
    receive = _whole(ReceiveRequest)
    all_of = _whole(AllOfRequest)
    keep = _whole(KeepRequest)


@contextlib.contextmanager
def as_refusal() -> Iterator[None]:
    try:
        yield
    except MemoraxError as error:
        raise Refusal(str(error), error.hint) from error


@attrs.frozen
class Bound(Connection):
    """The constructor stands apart, so that a plugin's tests may subclass `Host` without one."""

    _transport: Transport
    _caller: Caller
