"""Open the memories: a staged restore, migrations and repairs come first."""

import contextlib
import logging
import os

from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store import backups, rows
from memorax.store.format import FORMAT_VERSION, format_of, stamp
from memorax.store.library import Library
from memorax.store.migrations import STEPS
from memorax.store.repairs import note_repair, salvage_request
from memorax.store.snapshots import Snapshots
from memorax.store.vectors import VectorStore

logger = logging.getLogger(__name__)


async def open_store(home: Home, vectors: VectorStore) -> tuple[Library, dict[str, int]]:
    """Give the library, and how many memories of each scope lack vectors.

    Tables that are just as the summary saw them are not opened yet.
    """
    snapshots, table = Snapshots(home.snapshots), rows.table_in(home.store)
    with contextlib.suppress(OSError):
        snapshots.remove_abandoned()
    summary = snapshots.summary()
    is_due = os.path.isdir(home.restoring) or salvage_request(home).exists()  # noqa: ASYNC240
    is_plain = format_of(home) == FORMAT_VERSION and not is_due
    backups.remove_automatic_backups(home, older_than_days=backups.KEPT_DAYS)
    fingerprints = [table.fingerprint(), vectors.table.fingerprint()]
    if summary and is_plain and summary.fingerprints == fingerprints:
        vectors.table.trust()
        return Library(table, snapshots, summary), dict(summary.missing_vectors)
    if not (summary and is_plain):
        _discard(snapshots)
    library = await _open_library(home, snapshots)
    if summary and any(library.stamps.get(s, 0) < at for s, at in summary.stamps.items()):
        _discard(snapshots)  # these are other memories, or older ones
    return library, await vectors.missing(library.table)


def _discard(snapshots: Snapshots) -> None:
    with contextlib.suppress(OSError):  # a read-only home must still be searched
        snapshots.discard()


async def _open_library(home: Home, snapshots: Snapshots) -> Library:
    from memorax.store.salvage import UNREADABLE, shows_a_power_cut

    backups.finish_restore(home)
    try:
        if salvage_request(home).exists() or shows_a_power_cut(home):
            _discard(snapshots)
            await _mend(home)
        await _migrate(home)
        return await Library.open(home.store, snapshots)
    except UNREADABLE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise MemoraxError(
            f"the memories in {home.store} cannot be read ({type(error).__name__}).",
            "run `memorax doctor --fix`, or `memorax load-backup FILE`.",
        ) from error


async def _mend(home: Home) -> None:
    from memorax.store.salvage import UNREADABLE, salvage

    if not salvage_request(home).exists():
        try:
            await rows.table_in(home.store).columns("id")
            return  # no version needs the empty file, and the next compaction removes it
        except UNREADABLE:
            logger.warning("the store holds an empty file, as after a power cut")
    copy = backups.back_up_before(home, "repair")
    salvage_request(home).unlink(missing_ok=True)
    count = await salvage(home)
    note_repair(
        home,
        f"the store was damaged. {count:,} memories could be read; the old files are in {copy}",
    )


async def _migrate(home: Home) -> None:
    if (found := format_of(home)) is None:
        return stamp(home, FORMAT_VERSION)
    if found < FORMAT_VERSION:
        logger.info("backed up to %s", backups.back_up_before(home, f"format-{FORMAT_VERSION}"))
    for version in range(found, FORMAT_VERSION):
        await STEPS[version](home)
        stamp(home, version + 1)
