"""The backend's counts, and its end."""

import contextlib

from memorax.api.backend import Counts, CountsRequest, Progress, ProgressRequest, ShutdownRequest
from memorax.api.request import Caller, Nothing
from memorax.inbox.queue import Inbox
from memorax.operations.services import Services
from memorax.settings.errors import MemoraxError


def current_counts(services: Services) -> Counts:
    return Counts(
        memories=dict(services.library.active),
        missing_vectors=services.indexes.missing_vectors(),
        inbox=len(Inbox(services.home).names()),
        held=Inbox(services.home).count_held(),
        has_model=services.indexes.encoder is not None,
    )


async def counts(services: Services, caller: Caller, request: CountsRequest) -> Counts:
    with contextlib.suppress(MemoraxError):  # `status` names an invalid config itself
        await services.locate(caller.cwd)  # so that a changed remote has had its effect
    return current_counts(services)


async def progress(services: Services, caller: Caller, request: ProgressRequest) -> Progress:
    return Progress(sum(map(services.indexes.missing_vectors, request.scopes)))


async def shutdown(services: Services, caller: Caller, request: ShutdownRequest) -> Nothing:
    services.stopping.set()
    return Nothing()
