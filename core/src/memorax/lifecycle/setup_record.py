"""What setup has begun and completed, so that the next run can finish one that was killed."""

from collections.abc import Iterable
from pathlib import Path

import attrs

from memorax.lifecycle.originals import Originals
from memorax.settings import codec
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note


@attrs.define
class SetupRecord:
    connected: list[str] = attrs.field(factory=list)
    unfinished: list[str] = attrs.field(factory=list)
    originals: dict[str, Originals] = attrs.field(factory=dict)
    """By client."""
    profiles: dict[str, list[dict[str, str]]] = attrs.field(factory=dict)
    """By client, the variables that led each setup to its files."""
    offered: list[str] = attrs.field(factory=list)
    """The kinds of other memories. Each is offered once, so that one taken back stays out."""
    readers: dict[str, int] = attrs.field(factory=dict)
    """By client, the `Client.reader` that has been over its past."""
    without_history: list[str] = attrs.field(factory=list)
    """The clients whose past the user did not want imported."""
    withheld: list[str] = attrs.field(factory=list)
    """The sessions that project rules kept out of setup's import."""

    @classmethod
    def read(cls, home: Home) -> "SetupRecord":
        hint = "delete that file, then run `memorax setup`."
        return codec.decode(read_note(home.setup) or "{}", cls, home.setup, hint)

    def write(self, home: Home) -> None:
        write_atomically(Path(home.setup), codec.encode(self))

    def note_profile(self, client: str, profile: dict[str, str]) -> None:
        if profile not in (known := self.profiles.setdefault(client, [])):
            known.append(profile)

    def forget(self, client: str) -> None:
        self.connected = [each for each in self.connected if each != client]
        self.unfinished = [each for each in self.unfinished if each != client]
        self.originals.pop(client, None)
        self.profiles.pop(client, None)


def connected_clients(home: Home) -> list[str]:
    """Give the clients that a completed setup recorded, and that were not uninstalled since."""
    return SetupRecord.read(home).connected


def note_offered(home: Home, kinds: Iterable[str]) -> None:
    record = SetupRecord.read(home)
    record.offered = sorted({*record.offered, *kinds})
    record.write(home)
