"""The version of everything that the home holds."""

from pathlib import Path

from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note

FORMAT_VERSION = 1


def check_format(home: Home) -> None:
    """Stamp a new home, and refuse one that this release cannot read before anything opens it."""
    found = read_note(home.format)
    if not found:
        write_atomically(Path(home.format), b"%d\n" % FORMAT_VERSION)
    elif found != str(FORMAT_VERSION):
        raise MemoraxError(
            f"the store in {home.root} has format {found[:20]}, and this MemoraX reads "
            f"format {FORMAT_VERSION}. It was not touched.",
            "update MemoraX, or point MEMORAX_HOME at another folder.",
        )
