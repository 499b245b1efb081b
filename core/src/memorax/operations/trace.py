"""Read the trace."""

from memorax.api.request import Caller
from memorax.api.trace import Trace, TraceRequest
from memorax.operations.caller import locate, readable
from memorax.operations.services import Services


async def trace(services: Services, caller: Caller, request: TraceRequest) -> Trace:
    scope = None if request.all_scopes else (await locate(services, caller)).scope
    events = await services.journal.latest(
        scope, request.session, request.limit, steps=request.steps, before=request.before
    )
    may_read = await readable(services, caller)
    return Trace([event for event in events if may_read(event.scope)])
