"""Note what a file held when it was last in step with the store, to tell which side changed."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen
class Seen:
    id: str
    """The memory's."""
    wording: str
    """A digest. Empty for an entry that was removed from the file by hand."""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:14]


@attrs.frozen
class Ledger:
    """It holds only digests, so an erasure need not reach it."""

    _path: Path

    @classmethod
    def of(cls, host: sdk.HomeHost, file: Path) -> "Ledger":
        # Not in backups: against an older ledger, a file would undo what the restore brought back.
        return cls(host.connection_folder / "ledgers" / digest(file))

    def read(self) -> dict[str, Seen]:
        try:
            return {key: Seen(*seen) for key, seen in json.loads(self._path.read_bytes()).items()}
        except (OSError, ValueError):
            return {}

    def write(self, entries: Mapping[str, Seen]) -> None:
        if entries != self.read():
            rows = {key: attrs.astuple(seen) for key, seen in entries.items()}
            sdk.write_file(self._path, json.dumps(rows).encode())


def modified_at(file: Path) -> datetime:
    return min(datetime.fromtimestamp(file.stat().st_mtime, UTC), datetime.now(UTC))


def is_later_edit(file: Path, text: str, record: sdk.Record, *, was_seen: bool) -> bool:
    """Whether a file's new text replaces the store's. A file never seen may be an old copy."""
    if not was_seen and text in (old.text for old in record.history):
        return False
    changed_at = record.history[-1].replaced_at if record.history else record.created_at
    return changed_at is None or changed_at <= modified_at(file)
