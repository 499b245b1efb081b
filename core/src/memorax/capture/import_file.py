"""Read JSON Lines or a JSON array whole, so that a bad record stops the import before it begins."""

import json
from collections.abc import Iterator
from pathlib import Path

import cattrs

from memorax.api.records import Record
from memorax.capture.json_file import read_json
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.text.dates import parse_date

_MAX_LINE_CHARACTERS = 4_000_000


def read_records(path: Path, *, own_scopes: bool) -> list[Record]:
    records = []
    seen: dict[tuple[str, str], tuple[str, Record]] = {}
    for place, item in _items(path):
        try:
            record = _parse(
                json.loads(item) if place.startswith("line") and isinstance(item, str) else item
            )
            if own_scopes and not record.scope:
                raise ValueError('--all needs a "scope" on every line')
            key = (record.scope if own_scopes else "", record.id)
            first_place, first = seen.setdefault(key, (place, record))
            if record.id and _said(first) != _said(record):
                raise ValueError(f"{first_place} has the id {record.id!r} for another text")
        except json.JSONDecodeError as error:
            cause = f"not valid JSON Lines, one object per line ({error.msg}: column {error.colno})"
            raise _bad_line(path, place, cause) from error
        except cattrs.BaseValidationError as error:
            raise _bad_line(path, place, codec.explain(error)) from error
        except (ValueError, RecursionError) as error:
            raise _bad_line(path, place, str(error)) from error
        records.append(record)
    return records


def _said(record: Record) -> tuple[str, str]:
    return record.user, record.text or record.assistant


def _items(path: Path) -> Iterator[tuple[str, object]]:
    """Give each with its place: an array's as data, and lines as text."""
    for count, (number, line) in enumerate(_lines(path)):
        if not count and line.startswith("[") and isinstance(array := read_json(path), list):
            yield from ((f"item {n}", item) for n, item in enumerate(array, 1))
            return
        if len(line) > _MAX_LINE_CHARACTERS:
            raise _bad_line(path, f"line {number}", f"over {_MAX_LINE_CHARACTERS:,} characters")
        yield f"line {number}", line


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = iter(lambda: file.readline(_MAX_LINE_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                # Files joined with `cat` keep a byte order mark at each seam.
                if text := line.lstrip("\ufeff").strip():
                    yield number, line if len(line) > _MAX_LINE_CHARACTERS else text
    except UnicodeDecodeError as error:
        raise MemoraxError(
            f"{path} is not UTF-8 text. Nothing was imported.", "save it as UTF-8."
        ) from error


def _parse(fields: object) -> Record:
    if not isinstance(fields, dict):
        raise ValueError("expected one JSON object")
    fields = {
        key.strip().lower(): value for key, value in fields.items() if value not in (None, "")
    }
    for name in ("id", "session"):
        if type(fields.get(name)) is int:
            fields[name] = str(fields[name])
    if isinstance(fields.get("files"), str):
        fields["files"] = [fields["files"]]
    if "created_at" in fields:
        fields["created_at"] = parse_date(fields["created_at"]).isoformat()
    return codec.converter.structure(fields, Record)


def _bad_line(path: Path, place: str, cause: str) -> MemoraxError:
    return MemoraxError(
        f"{path}, {place}: {cause}. Nothing was imported.",
        f"fix or remove that {place.split()[0]}, then import the file again.",
    )
