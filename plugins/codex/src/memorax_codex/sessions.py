"""Finding transcripts in the config home, and telling whose they are."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from memorax import sdk
from memorax_codex import transcript

_ARCHIVE = "archived_sessions"


def locate(home: Path, record: Path) -> Path | None:
    """Follow a transcript that was archived since its hook ran."""
    return next((path for path in (record, home / _ARCHIVE / record.name) if path.is_file()), None)


def transcripts(home: Path) -> list[Path]:
    """Give all transcripts, oldest first: their names begin with the time."""
    found = (path for name in ("sessions", _ARCHIVE) for path in (home / name).rglob("*.jsonl"))
    return sorted(found, key=lambda path: path.name)


def identify(records: Iterable[Path]) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for record in records:
        try:
            header = transcript.header(record)
            updated_at = datetime.fromtimestamp(record.stat().st_mtime, UTC)
        except OSError as error:
            yield sdk.Damaged(record=record, cause=error.strerror or str(error))
        except sdk.Unreadable as error:
            yield sdk.Damaged(record=record, cause=f"not a Codex transcript (line 1: {error})")
        else:
            if not header.is_delegated:
                cwd = Path(header.cwd) if header.cwd else None
                yield sdk.PastSession(
                    id=header.session, cwd=cwd, record=record, updated_at=updated_at
                )
