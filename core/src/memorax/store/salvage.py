"""Make a damaged table of memories readable again, with all that can still be read."""

import contextlib
from pathlib import Path
from typing import Any

import lancedb
import pyarrow as pa

from memorax.settings.home import Home
from memorax.store import rows
from memorax.store.table import Row

UNREADABLE = (RuntimeError, ValueError, OSError)
"""What LanceDB raises for a damaged file."""
_MAGIC = b"LANC"
_EARLIER_VERSIONS = 3


def _folder(home: Home) -> Path:
    return Path(home.store, f"{rows.TABLE}.lance")


def shows_a_power_cut(home: Home) -> bool:
    """A file that was created and never written is unmistakable, unlike an error when reading."""
    files = (path for kind in ("_versions", "data") for path in _folder(home).glob(f"{kind}/*"))
    return any(not path.stat().st_size for path in files if path.suffix in (".manifest", ".lance"))


async def salvage(home: Home) -> int:
    """Give the number of memories that are left. Back the files up first."""
    manifests = sorted(_folder(home).glob("_versions/*.manifest"))  # the newest has the lowest name
    broken = [path for path in manifests if not path.read_bytes().endswith(_MAGIC)]
    if broken == manifests:
        raise ValueError("no version of it is whole")
    for path in (*broken, _folder(home) / "_versions/latest_version_hint.json"):
        path.unlink(missing_ok=True)
    database = await lancedb.connect_async(home.store)
    table = await database.open_table(rows.TABLE, storage_options={"local_fsync": "true"})
    schema, total = await table.schema(), await table.count_rows()
    readable = await _readable(table, range(total))
    found = {(row["scope"], row["id"]): row for row in readable}
    # An unreadable row may be a change to a memory that the version before still holds.
    earlier = (await table.list_versions())[-_EARLIER_VERSIONS - 1 : -1]
    for version in reversed(earlier) if len(readable) < total else ():
        with contextlib.suppress(*UNREADABLE):
            await table.checkout(version["version"])
            for row in await _readable(table, range(await table.count_rows())):
                found.setdefault((row["scope"], row["id"]), row)
    await table.checkout_latest()
    await table.add(pa.Table.from_pylist(list(found.values()), schema), mode="overwrite")
    return len(found)


async def _readable(table: Any, offsets: range) -> list[Row]:
    try:
        return list(await table.take_offsets(list(offsets)).to_list()) if offsets else []
    except UNREADABLE:
        half = len(offsets) // 2
        halves = (offsets[:half], offsets[half:]) if half else ()
        return [row for part in halves for row in await _readable(table, part)]
