"""The stored state of mirrors: their folders, and what each file and memory last agreed on.

It holds digests, never a text or a file's name. It is kept out of backups: an old ledger would
take newer files for edits by hand, and files that have gone since for deletions.
"""

import enum
import hashlib
import json
import unicodedata
from pathlib import Path

import attrs

from memorax import sdk


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=bytes.hex).encode()).hexdigest()[:14]


def place_of(path: str) -> str:
    """Stand for a file's path, however the file system composes its accents."""
    return fingerprint(unicodedata.normalize("NFC", path))


@attrs.frozen(kw_only=True)
class Mirror:
    scope: str
    folder: str
    root: str
    """The project's folder."""
    is_on: bool = True
    cursor: int | None = None
    """None until the first pass after a start has ended."""
    seen: str = ""
    """The folder's listing when it was last in step. Empty while a pass is due."""
    error: str = ""


class Presence(enum.StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    """Not for long yet: an editor may be in the middle of a save."""
    LOST = "lost"
    """It vanished with so many others that this was no deletion of a memory."""
    DELETED = "deleted"
    """Its memory was forgotten for that, and comes back if the file does."""


class Trouble(enum.StrEnum):
    """What only a pass can find out about a file."""

    SEALED = "sealed"
    ERASED = "erased"
    PRIVATE = "private"
    OTHER_KIND = "other_kind"


@attrs.frozen(kw_only=True)
class Entry:
    place: str
    content: str
    body: str
    file: dict[str, str]
    """A digest of each part as the file had it. Redaction can make the memory's differ."""
    memory: dict[str, str]
    links: list[tuple[str, str]]
    """Relation and id."""
    typed_links: str
    presence: Presence = Presence.PRESENT
    missing_since: float = 0.0


@attrs.define(kw_only=True)
class Ledger:
    entries: dict[str, Entry] = attrs.field(factory=dict)
    waiting: list[str] = attrs.field(factory=list)
    """Memories for which the folder has no room."""
    troubles: dict[str, Trouble] = attrs.field(factory=dict)
    index_lines: list[str] = attrs.field(factory=list)


def home_of(host: sdk.HomeHost) -> Path:
    return host.connection_folder / "mirrors"


def all_mirrors(host: sdk.HomeHost) -> list[Mirror]:
    paths = sorted(home_of(host).glob("*.mirror.json"))
    return [sdk.parse_json(path.read_bytes(), Mirror) for path in paths]


def active_mirrors(host: sdk.HomeHost) -> list[Mirror]:
    return [mirror for mirror in all_mirrors(host) if mirror.is_on]


def read_ledger(host: sdk.HomeHost, mirror: Mirror) -> Ledger:
    path = _path(host, mirror, Ledger)
    return sdk.parse_json(path.read_bytes(), Ledger) if path.exists() else Ledger()


def save(host: sdk.HomeHost, mirror: Mirror, ledger: Ledger | None = None) -> None:
    """The ledger goes first, so that a kill in between only repeats a pass."""
    values: list[Ledger | Mirror] = [ledger, mirror] if ledger else [mirror]
    for value in values:
        path, encoded = _path(host, mirror, type(value)), json.dumps(attrs.asdict(value)).encode()
        if not path.exists() or path.read_bytes() != encoded:
            sdk.write_file(path, encoded)


def _path(host: sdk.HomeHost, mirror: Mirror, kind: type) -> Path:
    return home_of(host) / f"{fingerprint(mirror.folder)}.{kind.__name__.lower()}.json"
