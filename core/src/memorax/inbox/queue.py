"""One file per event, named so that names sort by arrival.

While the disk takes no file, the backend holds entries in its memory under the same names.
"""

import contextlib
import functools
import json
import os
import time
from collections.abc import Collection
from pathlib import Path

import attrs

from memorax import sdk
from memorax.inbox import overflow
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

MAX_ENTRIES = 50_000
MAX_HELD_BYTES = 64 << 20
_SUFFIX = ".json"
_ABANDONED_SECONDS = 60


@attrs.frozen(kw_only=True)
class Entry:
    client: str
    event: sdk.Event
    withheld: bool = False
    """A project rule held when the hook ran, so the event has lost its text."""
    remember: tuple[str, ...] = ()
    """What a prompt asks to be remembered, redacted."""
    paired: bool = False
    """Whether `prompt` has been looked up. A retry must not meet a later prompt."""
    prompt: sdk.PromptSubmitted | None = None
    overdue: bool = False
    """No hook sent this end: the session went on without one."""
    missed: tuple[str, ...] = ()
    """The ids of delivered turns that found no room, to be read from the client's history."""


codec.tag_union(sdk.Event)


@functools.cache
def _held_for(folder: str) -> dict[str, bytes]:
    """Every `Inbox` of a process sees the same held entries, as it sees the same files."""
    return {}


class Inbox:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = Path(home.inbox)
        self._held = _held_for(home.inbox)

    def new_name(self) -> str:
        return f"{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIX}"

    def is_full(self) -> bool:
        return len(os.listdir(self._folder)) + len(self._held) >= MAX_ENTRIES

    def write(self, name: str, entry: Entry, *, durable: bool, may_hold: bool) -> None:
        """`may_hold` is for the backend: a hook's memory is gone in a moment."""
        content = codec.encode(entry)
        try:
            write_atomically(self._folder / name, content, durable=durable)
        except OSError as error:
            if not may_hold:
                raise
            held_bytes = sum(map(len, self._held.copy().values()))
            if name not in self._held and held_bytes + len(content) > MAX_HELD_BYTES:
                raise MemoraxError(
                    f"an event was dropped, as {MAX_HELD_BYTES >> 20} MiB wait for the disk "
                    f"already: {error.strerror}.",
                    "make room; `memorax import` then brings back the turns that were missed.",
                ) from error
            self._held[name] = content
        else:
            self._held.pop(name, None)

    def leave_for_later(self, name: str, entry: Entry) -> None:
        """For when `write` has failed. The entry must hold no text."""
        overflow.leave(self._home, name, codec.encode(entry))

    def take_in_overflow(self) -> None:
        for name, content in overflow.take(self._home):
            write_atomically(self._folder / name, content)

    def names(self) -> list[str]:
        written = [path.name for path in self._folder.glob(f"[0-9]*{_SUFFIX}")]
        return sorted({*written, *self._held.copy()})

    def read(self, name: str) -> Entry:
        content = self._held.get(name) or (self._folder / name).read_bytes()
        return codec.decode(content, Entry, f"inbox entry {name}")

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
        self._held.pop(name, None)

    def set_aside(self, name: str) -> None:
        """Keep an entry that cannot be handled, but out of the queue."""
        path = self._folder / name
        if name in self._held:
            write_atomically(path, self._held[name])
            del self._held[name]
        path.replace(path.with_suffix(".failed"))

    def count_held(self) -> int:
        return len(self._held)

    def count_failed(self) -> int:
        return len(list(self._folder.glob("*.failed")))

    def take_back_failed(self) -> None:
        """Give them another chance: the plugin may have been mended or installed since."""
        for path in self._folder.glob("*.failed"):
            path.replace(path.with_suffix(_SUFFIX))

    def remove_abandoned(self) -> None:
        """Remove what a killed process left half written."""
        for path in self._folder.glob(".*"):
            with contextlib.suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                    path.unlink()

    def remove_holding(self, texts: Collection[str]) -> None:
        """Remove every entry, set aside or not, in which one of the texts occurs."""
        spellings = [json.dumps(text)[1:-1].encode() for text in texts]
        for name, content in self._held.copy().items():
            if any(spelling in content for spelling in spellings):
                del self._held[name]
        for path in self._folder.iterdir():
            with contextlib.suppress(FileNotFoundError):
                content = path.read_bytes()
                if any(spelling in content for spelling in spellings):
                    path.unlink()
