"""The parts that a file and a memory have in common, each of which is merged on its own."""

import contextlib
import re
import textwrap
from collections.abc import Mapping
from datetime import UTC, date, datetime, time
from pathlib import PurePosixPath

import attrs

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.mirror.front_matter import Markdown, with_line_feeds
from memorax_notebook.mirror.ledger import fingerprint
from memorax_notebook.mirror.store import FACT, KINDS

Parts = dict[str, object]
"""The text, and the keys of `data` that are set."""

TEXT, ID, PROJECT = "text", "memorax_id", "memorax_project"
ENGRAMORY_KEYS = ("description", "type", "scope")
TYPES = ("user", "feedback", "project", "reference")
_OWN_KEYS = {
    *("name", "created", "updated", "kind", ID, PROJECT, *ENGRAMORY_KEYS),
    *("tags", "status", "priority", "due", "assignee"),
}
_MAX_TEXT, _MAX_DESCRIPTION, _HOOK = 1_000_000, 2_000, 120
_HEADING = re.compile(r"\s*#[^\S\n]+(\S.*)\n?")


def digests(parts: Parts) -> dict[str, str]:
    return {name: fingerprint(value) for name, value in parts.items()}


def changed(parts: Parts, before: Mapping[str, str]) -> set[str]:
    return {name for name, _ in digests(parts).items() ^ before.items()}


def has_extras(page: Markdown) -> bool:
    """Whether its front matter holds what no memory does: a comment, or a key of the user's."""
    return any(
        piece.source.strip() and piece.key not in _OWN_KEYS and "[[" not in piece.source
        for piece in page.pieces
    )


def kind_of(page: Markdown) -> str:
    kind = page.line("kind").lower()
    return kind if kind in KINDS else entries.NOTE


def created_at(page: Markdown) -> datetime | None:
    """Noon, so that the day is the same in most time zones."""
    with contextlib.suppress(ValueError):
        noon = datetime.combine(date.fromisoformat(page.line("created")[:10]), time(12), UTC)
        if noon.year >= 1970 and noon < datetime.now(UTC):
            return noon
    return None


def of_file(page: Markdown, path: str) -> Parts:
    kind = kind_of(page)
    if not (page.body.strip() or (kind != FACT and (page.line("title") or page.line("name")))):
        raise sdk.Refusal("it has no text.", "write some, or delete the file.")
    if len(text := _text(page, path)) > _MAX_TEXT:
        raise sdk.Refusal(f"it is over {_MAX_TEXT:,} characters.", "split it.")
    # A word such as "tomorrow" would mean another day at each pass.
    if kind == entries.TASK and page.line("due").isalpha():
        raise sdk.Refusal("its due date is not one certain day.", "give YYYY-MM-DD.")
    fields = entries.checked_fields(kind, {key: page.fields.get(key) for key in _keys(kind)})
    about = {key: page.line(key)[:_MAX_DESCRIPTION] for key in ENGRAMORY_KEYS}
    return {name: value for name, value in {TEXT: text, **about, **fields}.items() if value}


def of_memory(record: sdk.Record) -> Parts:
    text = normalised(record.kind, record.text)
    parts: Parts = {TEXT: text, "description": hook(record.kind, text), "type": "reference"}
    for key in ENGRAMORY_KEYS:
        if isinstance(value := record.data.get(key), str) and value.strip():
            parts[key] = " ".join(value.split())[:_MAX_DESCRIPTION]
    for key in _keys(record.kind):
        with contextlib.suppress(sdk.Refusal):  # an imported memory may hold anything
            parts |= entries.checked_fields(record.kind, {key: record.data.get(key)})
    return {name: value for name, value in parts.items() if value}


def normalised(kind: str, text: str) -> str:
    text = with_line_feeds(text).replace("\0", "").strip()
    return text if kind == FACT else entries.joined(*entries.split(text))


def hook(kind: str, text: str) -> str:
    title, body = entries.split(text)
    return shortened(text if kind == FACT else body or title, _HOOK)


def shortened(text: str, width: int) -> str:
    line = " ".join(text[: 20 * width].split())
    return line if len(line) <= width else textwrap.wrap(line, width - 1)[0] + "…"


def new_page(record: sdk.Record, path: str, scope: str) -> Markdown:
    parts, created = of_memory(record), entries.created_at(record).date().isoformat()
    head = {"name": PurePosixPath(path).stem, **{key: parts.get(key) for key in ENGRAMORY_KEYS}}
    page = Markdown().setting({**head, "created": created, "updated": created, "kind": record.kind})
    page = stamped(with_parts(page, path, parts), record.id, scope)
    return dated(page) if record.revision > 1 else page


def stamped(page: Markdown, memory_id: str, scope: str) -> Markdown:
    return page.setting({ID: memory_id, PROJECT: scope})


def dated(page: Markdown) -> Markdown:
    return page.setting({"updated": entries.today().isoformat()})


def with_parts(page: Markdown, path: str, parts: Parts) -> Markdown:
    """Set these parts, where None removes one, and leave the rest of the file as it is."""
    text = str(parts.get(TEXT) or _text(page, path))
    is_blank = not page.body and TEXT in parts
    page = page.setting({name: value for name, value in parts.items() if name != TEXT})
    if _text(page, path) == text and not is_blank:
        return page
    if kind_of(page) == FACT:
        return attrs.evolve(page, body=f"\n{text}\n")
    title, body = entries.split(text)
    if not _HEADING.match(page.body) and not is_blank:
        bare = attrs.evolve(page, body=f"\n{body}\n")
        bare = bare.setting({"title": title}) if page.line("title") else bare
        if _text(bare, path) == text:
            return bare
    return attrs.evolve(page, body=f"\n# {title}\n\n{body}".rstrip() + "\n")


def _text(page: Markdown, path: str) -> str:
    """A title is the opening heading, else `title`, else `description`, else the file's name."""
    if kind_of(page) == FACT:
        return page.body.strip()
    if heading := _HEADING.match(page.body):
        return entries.joined(heading[1], page.body[heading.end() :])
    title = page.line("title") or page.line("description") or PurePosixPath(path).stem
    return entries.joined(title, page.body)


def _keys(kind: str) -> tuple[str, ...]:
    return entries.FIELDS.get(kind, entries.FIELDS[entries.NOTE])
