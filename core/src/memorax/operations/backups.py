"""Back up while the backend runs."""

import asyncio
from pathlib import Path

from memorax.api.backend import BackupRequest
from memorax.api.request import Caller, Nothing
from memorax.operations.services import Services
from memorax.settings.errors import MemoraxError
from memorax.store.backups import write_backup


async def backup(services: Services, caller: Caller, request: BackupRequest) -> Nothing:
    """Commits wait meanwhile, in the inbox. Recall does not."""
    await services.reconciler.across(None)
    library, vectors = services.library, services.vectors
    async with services.erasing, library.table.held_still(), vectors.table.held_still():
        try:
            await asyncio.to_thread(write_backup, services.home, Path(request.path))
        except OSError as error:
            raise MemoraxError(
                f"{request.path} could not be written ({error.strerror}).",
                "check its folder, the permissions and the free space.",
            ) from error
    return Nothing()
