"""The backend's counts, and its end."""

import contextlib

import attrs

from memorax.inbox.queue import Inbox
from memorax.operations.services import Services
from memorax.settings.errors import MemoraxError
from memorax.store.counts import Counts


@attrs.frozen
class Nothing:
    pass


def current_counts(services: Services) -> Counts:
    return Counts(
        memories=dict(services.library.active),
        missing_vectors=services.indexes.missing_vectors(),
        inbox=len(Inbox(services.home).names()),
        held=Inbox(services.home).count_held(),
        has_model=services.indexes.encoder is not None,
    )


@attrs.frozen
class CountsRequest:
    cwd: str


async def counts(services: Services, request: CountsRequest) -> Counts:
    with contextlib.suppress(MemoraxError):  # `status` names an invalid config itself
        await services.locate(request.cwd)  # so that a changed remote has had its effect
    return current_counts(services)


@attrs.frozen
class ProgressRequest:
    scopes: list[str]


@attrs.frozen
class Progress:
    missing_vectors: int


async def progress(services: Services, request: ProgressRequest) -> Progress:
    return Progress(sum(map(services.indexes.missing_vectors, request.scopes)))


async def shutdown(services: Services, request: Nothing) -> Nothing:
    services.stopping.set()
    return request
