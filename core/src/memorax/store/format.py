"""The version of everything that the home holds."""

from pathlib import Path

from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note

FORMAT_VERSION = 3


def readable_format(found: str, what: str) -> int:
    if found not in map(str, range(1, FORMAT_VERSION + 1)):
        raise MemoraxError(
            f"{what} has format {found[:20]}, and this MemoraX reads formats up to "
            f"{FORMAT_VERSION}. It was not touched.",
            "update MemoraX, or point MEMORAX_HOME at another folder.",
        )
    return int(found)


def format_of(home: Home) -> int | None:
    """None for a new home. Refuses one that this release cannot read, before anything opens it."""
    found = read_note(home.format)
    return readable_format(found, f"the store in {home.root}") if found else None


def stamp(home: Home, version: int) -> None:
    write_atomically(Path(home.format), b"%d\n" % version)
