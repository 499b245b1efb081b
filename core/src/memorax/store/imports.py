"""The record of each import: the stamps of its writes, and nothing that the memories say.

A memory keeps the stamp of the write that first stored it as its `arrival`, so the stamps tell
what an import brought, even after the project's memories have moved to another scope.
"""

import asyncio
import functools
import logging
from pathlib import Path

import attrs

from memorax.api.imports import Import
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_file
from memorax.settings.home import Home
from memorax.store.library import Witness

logger = logging.getLogger(__name__)


class Imports:
    def __init__(self, home: Home) -> None:
        self._folder = Path(home.imports)
        self.lock = asyncio.Lock()
        """Held while an import writes or is taken back."""

    @functools.cached_property
    def _records(self) -> dict[str, Import]:
        records = {}
        for path in self._folder.glob("*.json"):
            try:
                record = codec.decode(path.read_bytes(), Import, str(path))
                records[record.id] = record
            except (MemoraxError, OSError) as error:
                logger.warning("an import cannot be taken back: %s", error)
        return records

    def get(self, import_id: str) -> Import | None:
        return self._records.get(import_id)

    def newest_first(self) -> list[Import]:
        return sorted(self._records.values(), key=lambda record: record.at, reverse=True)

    async def save(self, record: Import) -> None:
        path = self._folder / f"{record.id}.json"
        await asyncio.to_thread(lambda: write_file(path, codec.encode(record)))
        self._records[record.id] = record

    def remove(self, record: Import) -> None:
        (self._folder / f"{record.id}.json").unlink(missing_ok=True)
        self._records.pop(record.id, None)

    def witness(self, begun: Import | None) -> Witness | None:
        """Give what notes each write before it is made, so that no crash leaves one unnoted."""
        if begun is None:
            return None

        async def note(stamps: range, brings_new: bool) -> None:
            record = self.get(begun.id)
            if record or brings_new:
                record = record or begun
                writes = tuple(sorted([*record.writes, (stamps[0], stamps[-1])]))
                await self.save(attrs.evolve(record, writes=writes))

        return note
