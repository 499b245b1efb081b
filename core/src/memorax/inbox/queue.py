"""One file per event, named so that names sort by arrival."""

import contextlib
import json
import os
import time
from collections.abc import Collection
from pathlib import Path

import attrs

from memorax import sdk
from memorax.settings import codec
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

_SUFFIX = ".json"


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


codec.tag_union(sdk.Event)


class Inbox:
    def __init__(self, home: Home) -> None:
        self._folder = Path(home.inbox)

    def new_name(self) -> str:
        return f"{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIX}"

    def write(self, name: str, entry: Entry, *, durable: bool) -> None:
        write_atomically(self._folder / name, codec.encode(entry), durable=durable)

    def names(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob(f"[0-9]*{_SUFFIX}"))

    def read(self, name: str) -> Entry:
        return codec.decode((self._folder / name).read_bytes(), Entry, f"inbox entry {name}")

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

    def set_aside(self, name: str) -> None:
        """Keep an entry that cannot be handled, but out of the queue."""
        path = self._folder / name
        path.replace(path.with_suffix(".failed"))

    def count_failed(self) -> int:
        return len(list(self._folder.glob("*.failed")))

    def take_back_failed(self) -> None:
        """Give them another chance: the plugin may have been mended or installed since."""
        for path in self._folder.glob("*.failed"):
            path.replace(path.with_suffix(_SUFFIX))

    def remove_holding(self, texts: Collection[str]) -> None:
        """Remove every entry, set aside or not, in which one of the texts occurs."""
        spellings = [json.dumps(text)[1:-1].encode() for text in texts]
        for path in self._folder.iterdir():
            with contextlib.suppress(FileNotFoundError):
                content = path.read_bytes()
                if any(spelling in content for spelling in spellings):
                    path.unlink()
