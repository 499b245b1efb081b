"""Find the memories that came from files which a client loads by itself."""

import functools
import logging
import os

from memorax.operations.services import Services
from memorax.recall.index import Index
from memorax.scope.locator import Location
from memorax.scope.sessions import Session
from memorax.settings.errors import MemoraxError

logger = logging.getLogger(__name__)


def loaded_rows(services: Services, index: Index, location: Location, session: Session) -> set[int]:
    if not (index.imported_rows and session.client):
        return set()
    place = location.place
    try:
        adapter = services.plugins.adapter(session.client)
        # What a client keeps for a project, it keeps for its main work tree.
        folders = {session.folder or place.folder, place.folder, place.main_root}
        paths = {path for folder in folders for path in adapter.instructions(folder)}
    except MemoraxError as error:
        logger.warning("%s", error)
        return set()
    loaded = tuple(os.path.realpath(path) + os.sep for path in paths if os.path.exists(path))

    @functools.cache
    def is_loaded(origin: str) -> bool:
        return f"{place.root / origin}{os.sep}".startswith(loaded)

    rows = index.imported_rows
    return {row for row in rows if any(map(is_loaded, index.memories[row].notes.origins))}
