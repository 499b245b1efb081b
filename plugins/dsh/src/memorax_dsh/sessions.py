"""The session files in the DSH home."""

import io
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import attrs
import zstandard

from memorax import sdk
from memorax_dsh import events, turns


@attrs.frozen
class _Chunks:
    texts: list[object] = attrs.field(factory=list)
    args: list[object] = attrs.field(factory=list)


@attrs.frozen
class _Row:
    """One event or, with `seq0`, a run of streamed chunks that have a number each."""

    type: str
    data: object = None
    time: datetime | None = None
    seq: int | None = None
    seq0: int | None = None

    def numbers(self) -> range:
        if self.seq is not None:
            return range(self.seq, self.seq + 1)
        if self.seq0 is None:
            raise sdk.Unreadable("the event has no number")
        chunks = sdk.structure(self.data, _Chunks)
        return range(self.seq0, self.seq0 + len(chunks.texts or chunks.args))


def records(home: Path) -> list[Path]:
    names = ("session.jsonl", "session.jsonl.zstd")
    return sorted(path for name in names for path in home.glob(f"sessions/*/*/{name}"))


def identify(records: Iterable[Path]) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for record in records:
        try:
            with closing(_lines(record)) as lines:
                header = sdk.parse_json(next(lines, b""), events.Header)
            updated_at = datetime.fromtimestamp(record.stat().st_mtime, UTC)
        except OSError as error:
            yield sdk.Damaged(record=record, cause=error.strerror or str(error))
        except (sdk.Unreadable, zstandard.ZstdError) as error:
            yield sdk.Damaged(record=record, cause=f"not a DSH session (line 1: {error})")
        else:
            if not header.id:
                yield sdk.Damaged(record=record, cause="not a DSH session (line 1 has no id)")
            elif not header.is_delegated:
                cwd = Path(header.cwd) if header.cwd else None
                yield sdk.PastSession(id=header.id, cwd=cwd, record=record, updated_at=updated_at)


def completed_turns(record: Path) -> Iterator[sdk.Turn]:
    try:
        with closing(_lines(record)) as lines:
            header = sdk.parse_json(next(lines, b""), events.Header)
            for interval in _unbroken_intervals(_rows(lines), header.seed_length):
                if isinstance(turn := turns.proven_turn(interval), sdk.Turn):
                    yield turn
    except (OSError, sdk.Unreadable, zstandard.ZstdError) as error:
        raise sdk.Unreadable(
            f"{record} cannot be read ({error}).", "restore it from a backup, then import again."
        ) from error


def _lines(record: Path) -> Generator[bytes]:
    with record.open("rb") as file:
        if record.suffix == ".zstd":
            # Each append is a frame of its own. A torn last frame just ends the stream.
            frames = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            yield from io.BufferedReader(frames)
        else:
            yield from file


def _rows(lines: Iterable[bytes]) -> Iterator[_Row]:
    for number, line in enumerate(lines, start=2):
        try:
            if line.strip():
                yield sdk.parse_json(line, _Row)
        except sdk.Unreadable as error:
            if line.endswith(b"\n"):  # Else it is the last line, and half written.
                raise sdk.Unreadable(f"line {number}: {error}") from error


def _unbroken_intervals(rows: Iterable[_Row], first: int) -> Iterator[list[events.Event]]:
    """Give the events of each turn that starts at number `first` or later and has no gap."""
    interval: list[events.Event] | None = None
    expected = 0
    for row in rows:
        numbers = row.numbers()
        if row.type == events.TURN_START and numbers.start >= first:
            interval = []
        elif numbers.start != expected:
            interval = None
        expected = numbers.stop
        if interval is not None and row.type in events.KINDS and row.time:
            interval.append(events.Event(row.type, row.time, row.data))
            if row.type == events.TURN_END:
                yield interval
                interval = None
