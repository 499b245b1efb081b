"""A LanceDB table with one writer, synced commits and regular compaction.

Importing LanceDB takes longer than all else that a start does, so a table opens at its first use.
"""

import asyncio
import importlib
import logging
import os
import re
import shutil
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from memorax.settings.errors import MemoraxError

Row = Mapping[str, Any]

# LanceDB syncs nothing by default, and ignores this option anywhere but on the table.
_SYNCED = {"local_fsync": "true"}
# Small fragments keep a compaction from rewriting the whole table.
_COMPACTION = {"target_rows_per_fragment": 2000}
_COMMITS_PER_COMPACTION = 100
# Long enough for any reader, and leaves an older version to fall back on after a power cut.
# No longer: each compaction reads every version that is kept, and leaves a copy of a fragment.
_KEEP_VERSIONS = timedelta(minutes=1)
# A manifest is named by its version, or by that counted down from here.
_LAST_VERSION = 2**64 - 1
_CACHE_BYTES = 2 << 20
_FOLDERS = ("_versions", "_deletions", "data")
# LanceDB gives the system's error only as part of a message.
_SYSTEM_ERROR = re.compile(r"\(os error (\d+)\)|Os \{ code: (\d+)")
logger = logging.getLogger(__name__)


class Unwritable(MemoraxError):
    """The system refused a write: the disk is full, say, or the folder is read-only."""


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        if not (found := _SYSTEM_ERROR.search(str(error))):
            raise
        raise Unwritable(
            f"the store cannot be written ({os.strerror(int(found[1] or found[2]))}).",
            "check the free space and the permissions of MemoraX's home, then try again.",
        ) from error


def col(name: str) -> Any:
    """Begin a filter. Await `Table.ready` first, or the import holds up the event loop."""
    import lancedb

    return lancedb.col(name)


class Table:
    """Filters are `col` expressions, never SQL text, so any id is safe in them."""

    def __init__(
        self, folder: str, name: str, schema: Callable[[], Any], *, is_expendable: bool = False
    ) -> None:
        """An expendable table holds nothing irreplaceable, and starts afresh if it is damaged."""
        self._folder = Path(folder, f"{name}.lance")
        self._schema, self._is_expendable = schema, is_expendable
        self._table: Any = None
        self._opening, self._writing = asyncio.Lock(), asyncio.Lock()
        self._commits = 0
        self._may_be_behind = False
        self.writes = 0
        """How often its files may have changed."""

    @property
    def is_open(self) -> bool:
        return self._table is not None

    async def ready(self) -> None:
        if self.is_open:
            return
        async with self._opening:
            if self.is_open:
                return
            await asyncio.to_thread(importlib.import_module, "lancedb")
            try:
                table = await self._open()
            except (RuntimeError, ValueError, OSError) as error:
                if not self._is_expendable:
                    raise
                logger.warning("%s is damaged and starts afresh: %s", self._folder, error)
                await asyncio.to_thread(shutil.rmtree, self._folder)
                table = await self._open()
            # Or a backend that never lives for long would never compact.
            self._commits = len(await asyncio.to_thread(list, self._folder.glob("data/*")))
            self._table = table

    async def _open(self) -> Any:
        import lancedb

        session = lancedb.Session(
            index_cache_size_bytes=_CACHE_BYTES, metadata_cache_size_bytes=_CACHE_BYTES
        )
        database = await lancedb.connect_async(self._folder.parent, session=session)
        if (name := self._folder.stem) not in (await database.list_tables()).tables:
            await database.create_table(name, schema=self._schema(), storage_options=_SYNCED)
        table = await database.open_table(name, storage_options=_SYNCED)
        if self._is_expendable:
            async for _ in await table.query().to_batches():
                pass  # only reading shows a damaged data file
        return table

    def trust(self) -> None:
        """Its files are as the last backend left them, so opening need not read them through."""
        self._is_expendable = False

    def fingerprint(self) -> list[tuple[str, int, int]]:
        """Changes with every write, and with any damage but the disk's own."""
        found = []
        for folder in filter(os.path.isdir, (self._folder / n for n in _FOLDERS)):
            for entry in os.scandir(folder):
                with suppress(FileNotFoundError):
                    found.append((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns))
        return sorted(found)

    async def scan(self, where: Any = None) -> AsyncIterator[list[Row]]:
        """Give the rows in batches that are small enough not to hold up a prompt."""
        await self.ready()
        query = self._table.query() if where is None else self._table.query().where(where)
        async for batch in await query.to_batches(max_batch_length=256):
            yield batch.to_pylist()

    async def columns(self, *names: str, where: Any = None) -> Any:
        """Give a pyarrow table."""
        await self.ready()
        query = self._table.query().select(list(names))
        return await (query if where is None else query.where(where)).to_arrow()

    async def append(self, rows: Sequence[Row]) -> None:
        async with self._commit():
            await self._table.add(self._batch(rows))

    async def upsert(self, rows: Sequence[Row], key: Sequence[str]) -> None:
        async with self._commit():
            merge = self._table.merge_insert(key).when_matched_update_all()
            batch = self._batch(rows)
            await merge.when_not_matched_insert_all().execute(batch)

    async def delete(self, where: Any) -> None:
        async with self._commit():
            await self._table.delete(where)

    async def add_columns(self, expressions: Mapping[str, str]) -> None:
        """Add those that are missing, each filled by its SQL expression."""
        await self.ready()
        present = (await self._table.schema()).names
        if missing := {name: sql for name, sql in expressions.items() if name not in present}:
            await self._table.add_columns(missing)

    def held_still(self) -> asyncio.Lock:
        """While this is held, the table's files do not change."""
        return self._writing

    async def compact(self) -> None:
        async with self._write():
            await self._compact()

    async def purge(self) -> None:
        """Take deleted and replaced rows off the disk, which a compaction alone may not."""
        async with self._write():
            await self._clean_up()
            if await asyncio.to_thread(self._outdate_leftovers, await self._table.version()):
                await self._clean_up()

    async def _clean_up(self) -> None:
        await self._table.optimize(
            cleanup_older_than=timedelta(0),
            delete_unverified=True,
            compaction_options={**_COMPACTION, "materialize_deletions_threshold": 0.0},
        )

    def _outdate_leftovers(self, version: int) -> bool:
        """LanceDB cleans up by the clock, and so spares what was written while that was ahead."""
        newest = (version, _LAST_VERSION - version)
        old = [m for m in self._folder.glob("_versions/*.manifest") if int(m.stem) not in newest]
        now = time.time()
        ahead = [path for path in self._folder.glob("*/*") if path.stat().st_mtime > now]
        for path in ahead:
            os.utime(path, (0, 0))
        for manifest in old:
            manifest.unlink()
        return bool(old or ahead)

    def _batch(self, rows: Sequence[Row]) -> Any:
        import pyarrow as pa

        return pa.Table.from_pylist(rows, schema=self._schema())

    @asynccontextmanager
    async def _write(self) -> AsyncIterator[None]:
        await self.ready()
        async with self._writing:
            with _naming_the_cause():
                # A write that failed, or was cancelled, may have committed all the same.
                if self._may_be_behind:
                    await self._table.checkout_latest()
                self._may_be_behind = True
                yield
                self._may_be_behind = False
                self.writes += 1

    @asynccontextmanager
    async def _commit(self) -> AsyncIterator[None]:
        async with self._write():
            # Before, not after: a failed compaction must not make a commit look failed.
            if self._commits >= _COMMITS_PER_COMPACTION:
                await self._compact()
            yield
            self._commits += 1

    async def _compact(self) -> None:
        self._commits = 0
        # Deleting what a crash left unverified is safe only because there is no other writer.
        await self._table.optimize(
            cleanup_older_than=_KEEP_VERSIONS,
            delete_unverified=True,
            compaction_options=_COMPACTION,
        )
