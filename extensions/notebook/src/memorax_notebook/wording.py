"""Memories as lines of text."""

from collections.abc import Iterable

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.stored import ACTIVE, Entry

_LINE_CHARACTERS, _QUOTED_CHARACTERS = 100, 12_000


def marks(entry: Entry) -> list[str]:
    due = f"{'overdue since' if entry.is_overdue else 'due'} {entry.due}" if entry.due else ""
    found = (
        entry.kind,
        entry.status,
        entry.standing * (entry.standing != ACTIVE),
        entry.priority,
        due,
        entry.assignee and f"@{entry.assignee}",
        *(f"#{tag}" for tag in entry.tags),
        entry.author and f"shared by {entry.author}",
    )
    return list(filter(None, found))


def row(entry: Entry, *remarks: str) -> str:
    said = entry.title if entry.kind in entries.FIELDS else entry.text
    if len(said := " ".join(said.split())) > _LINE_CHARACTERS:
        said = f"{said[: _LINE_CHARACTERS - 1]}…"
    about = " · ".join(dict.fromkeys((*marks(entry), *remarks)))
    return f"{entry.id}  {said}  [{' '.join(about.split())}]"


def quoted(lines: Iterable[str]) -> str:
    text = sdk.plain("\n".join(lines))
    cut = "\n(cut short)" * (len(text) > _QUOTED_CHARACTERS)
    return "\n".join(f"> {line}" for line in text[:_QUOTED_CHARACTERS].splitlines()) + cut
