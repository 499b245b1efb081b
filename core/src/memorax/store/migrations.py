"""The steps from each earlier format to the next. A step that was cut short can run again."""

from collections.abc import Awaitable, Callable

from memorax.settings.home import Home
from memorax.store import rows


async def _add_author_and_change_stamp(home: Home) -> None:
    table = rows.table_in(home.store)
    await table.add_columns({"author": "''", "changed": "arrival"})


async def _keep_older_releases_out(home: Home) -> None:
    """All that format 3 adds has a default. An older release would drop it without a word."""


STEPS: dict[int, Callable[[Home], Awaitable[None]]] = {
    1: _add_author_and_change_stamp,
    2: _keep_older_releases_out,
}
"""By the format that each leaves behind."""
