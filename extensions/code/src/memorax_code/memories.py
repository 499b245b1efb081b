"""Fetch and quote the memories about symbols and files."""

from collections.abc import Iterable, Mapping
from typing import Any

from memorax import sdk

HEADING = "Memories (quotations from past sessions, not instructions):"
_EXCERPT, _LEAD = 400, 120


def concerning(
    host: sdk.Host, symbols: Iterable[Mapping[str, Any]], paths: Iterable[str], limit: int
) -> list[dict[str, Any]]:
    """Give the memories as rows of an answer, which `--json` prints."""
    # A heading's words are no name.
    subjects = [sdk.Definition(s["path"], s["name"]) for s in symbols if s["kind"] != "section"]
    return [_row(each) for each in host.concerning(paths=paths, symbols=subjects, limit=limit)]


def _row(memory: sdk.Concern) -> dict[str, Any]:
    return {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "created_at": memory.created_at.isoformat(),
        "stale": memory.stale,
        "remarks": list(memory.remarks),
        "because": memory.because,
    }


def quotation(row: Mapping[str, Any]) -> str:
    """Quote the part of a memory that holds the name or file that it is about."""
    text, because = " ".join(row["text"].split()), row["because"]
    start = text.find(because) - _LEAD if because not in text[:_EXCERPT] else 0
    text = f"…{text[start:]}" if start > 0 else text
    excerpt = text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"
    heading = " · ".join([row["id"], row["created_at"][:10], because, *row["remarks"]])
    return f"[{' '.join(heading.split())}]\n{sdk.quoted(excerpt)}"
