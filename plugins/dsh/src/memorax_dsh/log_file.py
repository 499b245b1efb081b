"""Read the lines of a session file, which is plain or a row of Zstandard frames."""

import mmap
from collections.abc import Generator, Iterator
from pathlib import Path

import zstandard

_DAMAGED_LINE = b"\0\n"


def lines(record: Path) -> Generator[bytes]:
    """A frame that cannot be decoded gives one line that is no JSON."""
    with record.open("rb") as file:
        if record.suffix != ".zstd":
            yield from file
        elif record.stat().st_size:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                rest = b""
                for frame in _frames(data):
                    *whole, rest = (rest + frame).split(b"\n")
                    yield from (line + b"\n" for line in whole)
                yield rest


def _frames(data: mmap.mmap) -> Iterator[bytes]:
    """Each append is a frame of its own, so the next one can be read after a damaged one."""
    decompressor, start = zstandard.ZstdDecompressor(), 0
    while start < len(data):
        frame, end, pieces = decompressor.decompressobj(), start, []
        try:
            # The mark that begins a frame may also occur inside one.
            while not frame.eof and end < len(data):
                begin, end = end, _next_mark(data, end)
                pieces.append(frame.decompress(data[begin:end]))
        except zstandard.ZstdError:
            is_damaged = True
        else:
            is_damaged = not frame.eof and _next_mark(data, start) < len(data)
        yield _DAMAGED_LINE if is_damaged else b"".join(pieces)
        start = _next_mark(data, start) if is_damaged else end


def _next_mark(data: mmap.mmap, after: int) -> int:
    found = data.find(zstandard.FRAME_HEADER, after + 1)
    return len(data) if found < 0 else found
