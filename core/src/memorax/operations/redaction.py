"""Find the secrets that stored memories hold, and mask them."""

import asyncio

from memorax.api.redaction import Exposed, Redacted, RedactRequest
from memorax.api.request import Caller
from memorax.curation.masks import texts_of
from memorax.operations.erasure import mask_stored
from memorax.operations.services import Services
from memorax.redaction.cleaner import Cleaner
from memorax.settings.errors import MemoraxError
from memorax.store import rows
from memorax.store.memory import Memory

_AROUND, _HINT = 30, 3


async def redact(services: Services, caller: Caller, request: RedactRequest) -> Redacted:
    if caller.is_bound:
        raise MemoraxError("only the user can look for secrets.")
    clean, found = Cleaner.of(services.home), []
    # From the table, so that no project has to be loaded.
    async for batch in services.library.table.scan():
        wanted = [row for row in batch if row["id"].startswith(request.ids or "")]
        exposed = await asyncio.to_thread(list, (_exposed(rows.from_row(r), clean) for r in wanted))
        found += [each for each in exposed if each.matches]
    if not request.dry_run:
        await mask_stored(services, [(each.scope, each.id) for each in found])
    return Redacted(found)


def _exposed(memory: Memory, clean: Cleaner) -> Exposed:
    matches = []
    for text in texts_of(memory):
        spans = clean.secrets_in(text)
        # The words around one stop at its neighbours, which they would show whole.
        limits = [(0, 0), *spans, (len(text), len(text))]
        for (_, left), (start, end), (right, _) in zip(limits, spans, limits[2:], strict=False):
            before, after = text[max(left, start - _AROUND) : start], text[end:right][:_AROUND]
            hint = text[start : start + min(_HINT, (end - start) // 3)]
            matches.append(" ".join(f"{before}«{hint}…»{after}".split()))
    return Exposed(id=memory.id, scope=memory.scope, matches=list(dict.fromkeys(matches)))
