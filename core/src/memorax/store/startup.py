"""Open the memories: a staged restore, migrations and repairs come first."""

import logging

from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store import backups, rows
from memorax.store.format import FORMAT_VERSION, format_of, stamp
from memorax.store.library import Library
from memorax.store.migrations import STEPS
from memorax.store.repairs import note_repair, salvage_request
from memorax.store.salvage import UNREADABLE, salvage, shows_a_power_cut
from memorax.store.table import Table

logger = logging.getLogger(__name__)


async def open_library(home: Home) -> Library:
    format_of(home)
    backups.remove_automatic_backups(home, older_than_days=backups.KEPT_DAYS)
    backups.finish_restore(home)
    try:
        if salvage_request(home).exists() or shows_a_power_cut(home):
            await _mend(home)
        await _migrate(home)
        return await Library.open(home.store)
    except UNREADABLE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise MemoraxError(
            f"the memories in {home.store} cannot be read ({type(error).__name__}).",
            "run `memorax doctor --fix`, or `memorax load-backup FILE`.",
        ) from error


async def _mend(home: Home) -> None:
    if not salvage_request(home).exists():
        try:
            await (await Table.open(home.store, rows.TABLE, rows.SCHEMA)).columns("id")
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
