"""Find transcripts in the config home, and list them as past sessions."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codex import transcript

_ARCHIVE = "archived_sessions"
_NAME = re.compile(r"rollout-.{19}-([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?")


@attrs.frozen(order=True)
class Name:
    """What a file's name tells. A rewind goes on with the thread in a new file."""

    thread: str
    rewind: str = ""
    """A version 7 UUID, so it sorts by time."""

    @classmethod
    def of(cls, record: Path) -> "Name":
        parts = _NAME.fullmatch(record.name)
        return cls(parts[1], parts[2] or "") if parts else cls(str(record).removesuffix(".zst"))

    @property
    def rollout(self) -> str:
        return self.rewind or self.thread


def locate(home: Path, record: Path) -> Path | None:
    """Follow a transcript that was archived or compressed since its hook ran."""
    folders, names = (record.parent, home / _ARCHIVE), (record.name, f"{record.name}.zst")
    places = (folder / name for folder in folders for name in names)
    return next((path for path in places if path.is_file()), None)


def thread_files(home: Path, thread: str, beside: Path) -> list[Path]:
    """Give the files of a thread, oldest first."""
    found = _by_name([*beside.parent.glob("rollout-*"), *_transcripts(home)])
    return [found[name] for name in sorted(found) if name.thread == thread]


def past(home: Path, record: Path | None) -> Iterator[sdk.PastSession | sdk.Damaged]:
    """Give each thread once, by its newest file, which alone tells what still stands."""
    if record is None:
        files = _by_name(_transcripts(home))
        newest = {name.thread: files[name] for name in sorted(files)}
        return _identify(sorted(newest.values(), key=lambda path: path.name))
    name = Name.of(record)
    later = [path for path in thread_files(home, name.thread, record) if Name.of(path) > name]
    return _identify(later[-1:] or [record])


def _transcripts(home: Path) -> Iterator[Path]:
    for folder in ("sessions", _ARCHIVE):
        for path in (home / folder).rglob("*.jsonl*"):
            if path.name.endswith((".jsonl", ".jsonl.zst")):
                yield path


def _by_name(paths: Iterable[Path]) -> dict[Name, Path]:
    found: dict[Name, Path] = {}
    # While both forms exist, the plain one is the one that Codex writes to.
    for path in sorted(paths, key=lambda path: path.suffix == ".zst"):
        found.setdefault(Name.of(path), path)
    return found


def _identify(records: Iterable[Path]) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for record in records:
        try:
            header = transcript.header(record)
            updated_at = datetime.fromtimestamp(record.stat().st_mtime, UTC)
        except OSError as error:
            yield sdk.Damaged(record=record, cause=error.strerror or str(error))
        except sdk.Unreadable as error:
            yield sdk.Damaged(record=record, cause=f"not a Codex transcript (line 1: {error})")
        else:
            if not header.is_subagent:
                yield sdk.PastSession(
                    id=header.session,
                    cwd=Path(header.cwd) if header.cwd else None,
                    record=record,
                    updated_at=updated_at,
                    remote=header.remote,
                    version=header.cli_version or "",
                )
