"""Count each client's turns that left no memory, since the last one that did."""

import contextlib
from pathlib import Path

import attrs

from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note

_MOST_COUNTED = 100


@attrs.frozen(kw_only=True)
class Misses:
    turns: tuple[str, ...] = ()
    """Digests, since one turn may be tried more than once."""
    reason: str = ""
    record: Path | None = None
    """Like the reason, that of the latest."""


def misses_of(home: Home, client: str) -> Misses:
    try:
        return codec.decode(read_note(home.misses(client)), Misses, "the count of missed turns")
    except MemoraxError:
        return Misses()


def note_miss(home: Home, client: str, turn: str, reason: str, record: Path | None = None) -> None:
    turns = dict.fromkeys([*misses_of(home, client).turns, codec.derive_id(turn)])
    misses = Misses(turns=tuple(turns)[-_MOST_COUNTED:], reason=reason, record=record)
    with contextlib.suppress(OSError):
        write_atomically(Path(home.misses(client)), codec.encode(misses), durable=False)


def clear_misses(home: Home, client: str) -> None:
    with contextlib.suppress(OSError):
        Path(home.misses(client)).unlink()
