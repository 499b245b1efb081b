"""Bringing a home to where this release can open it."""

from memorax.settings.home import Home
from memorax.store.format import FORMAT_VERSION, format_of, stamp
from memorax.store.migrations import STEPS


async def prepare(home: Home) -> None:
    if (found := format_of(home)) is None:
        return stamp(home, FORMAT_VERSION)
    for version in range(found, FORMAT_VERSION):
        await STEPS[version](home)
        stamp(home, version + 1)
