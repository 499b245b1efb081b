"""List and read the past sessions in the DSH home."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import attrs

from memorax import sdk
from memorax_dsh import events, log_file, turns

_FILE_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_MAY_STILL_RUN = timedelta(hours=1)
_DAMAGED = sdk.Skipped(sdk.SkipReason.DAMAGED)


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

    def numbers(self) -> range | None:
        if self.seq is not None:
            return range(self.seq, self.seq + 1)
        if self.seq0 is None or not (chunks := sdk.shaped(self.data, _Chunks)):
            return None
        return range(self.seq0, self.seq0 + len(chunks.texts or chunks.args))


@attrs.define
class _Reader:
    first_own: int
    """The number of the first event that is no copy from another session."""
    found: list[sdk.Turn | sdk.Skipped] = attrs.field(factory=list)
    interval: list[events.Event] = attrs.field(factory=list)
    expected: int | None = None

    def read(self, row: _Row | None) -> None:
        """`row` is None for a damaged line."""
        numbers = row.numbers() if row else None
        follows_gap = numbers and self.expected not in (None, numbers.start)
        self.expected = numbers.stop if numbers else None
        if row is None or (follows_gap and self.interval):
            self.found.append(_DAMAGED)
            self.interval = []
        match row:
            case _Row(type="session/end-seed", data={"inherited": True}):
                self.found, self.interval = [], []  # from format 2 on, this ends a fork's copies
            case _Row(type=events.TURN_START, time=datetime() as time):
                self.close()
                if row.seq is None or row.seq >= self.first_own:
                    self.interval = [events.Event(row.type, time, row.data)]
            case _Row(time=datetime() as time) if self.interval and row.type in events.KINDS:
                self.interval.append(events.Event(row.type, time, row.data))
                if row.type == events.TURN_END:
                    self.close()

    def close(self) -> None:
        if self.interval:
            self.found.append(turns.turn_of(self.interval))
        self.interval = []


def records(home: Path) -> list[Path]:
    """A newer DSH migrates a session into a file beside the old one, and goes on only there."""
    files = sorted(
        (path.parent, int(name[1] or 0), path)
        for path in home.glob("sessions/*/*/session*")
        if (name := _FILE_NAME.fullmatch(path.name))
    )
    return list({folder: path for folder, _, path in files}.values())


def identify(records: Iterable[Path]) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for record in records:
        try:
            with closing(log_file.lines(record)) as lines:
                header = sdk.parse_json(next(lines, b""), events.Header)
            updated_at = datetime.fromtimestamp(record.stat().st_mtime, UTC)
        except OSError as error:
            yield sdk.Damaged(record=record, cause=error.strerror or str(error))
        except sdk.Unreadable as error:
            yield sdk.Damaged(record=record, cause=f"not a DSH session (line 1: {error})")
        else:
            if not header.id or header.type != "session":
                yield sdk.Damaged(record=record, cause="not a DSH session (line 1 is no header)")
            elif not header.is_delegated:
                cwd = Path(header.cwd) if header.cwd else None
                yield sdk.PastSession(id=header.id, cwd=cwd, record=record, updated_at=updated_at)


def turns_in(record: Path) -> list[sdk.Turn | sdk.Skipped]:
    try:
        with closing(log_file.lines(record)) as lines:
            reader = _Reader(sdk.parse_json(next(lines, b""), events.Header).seed_length)
            for row in _rows(lines):
                reader.read(row)
    except (OSError, sdk.Unreadable) as error:
        raise sdk.Unreadable(
            f"{record} cannot be read ({error}).", "restore it from a backup, then import again."
        ) from error
    # An answer gives the turn another id, so it would not replace the unfinished one.
    if reader.interval and abs(datetime.now(UTC) - reader.interval[-1].time) < _MAY_STILL_RUN:
        return [*reader.found, sdk.Skipped(sdk.SkipReason.NO_ANSWER)]
    reader.close()
    return reader.found


def _rows(lines: Iterable[bytes]) -> Iterator[_Row | None]:
    for line in filter(bytes.strip, lines):
        try:
            yield sdk.parse_json(line, _Row)
        except sdk.Unreadable:
            if line.endswith(b"\n"):  # Else it is the last line, and half written.
                yield None
