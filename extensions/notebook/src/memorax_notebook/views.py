"""Lists and single notes and tasks, as JSON and as lines of text."""

from collections.abc import Iterable, Sequence

import attrs

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.board import Board
from memorax_notebook.entries import BLOCKED_BY, NOTE, SUBTASK_OF, TASK, Entry

_LINE_CHARACTERS, _QUOTED_CHARACTERS = 100, 12_000


@attrs.frozen
class Answer:
    json: dict[str, object]
    lines: list[str]


def list_notes(host: sdk.Host, tags: Sequence[str]) -> Answer:
    return _listed(_tagged(entries.newest_first(host, NOTE), tags), None)


def list_tasks(
    host: sdk.Host, state: str, tags: Sequence[str], assignee: str | None, parent: str | None
) -> Answer:
    board = Board(host)
    tasks = _tagged(board.select(state), tags)
    if assignee is not None:
        tasks = [task for task in tasks if task.assignee.casefold() == assignee.casefold()]
    if parent is not None:
        epic = entries.fetch(host, parent, TASK).id if parent else None
        tasks = [task for task in tasks if _id_of(board.parent(task)) == epic]
    return _listed(tasks, board)


def show(host: sdk.Host, entry: Entry) -> Answer:
    """A link to a forgotten memory is left out, and returns when that is restored."""
    board = Board(host) if entry.kind == TASK else None
    linked = host.links(entry.id)
    visible = {each.memory.id for each in linked}
    own = [
        link
        for link in entry.links
        if link.kind is not sdk.LinkKind.MEMORY or link.target in visible
    ]
    incoming = [each for each in linked if each.is_incoming]
    children = board.children(entry) if board else []

    lines = [_row(entry, board, f"version {entry.revision}")]
    lines += ["", entry.body] if entry.body else []
    details = [
        f"{link.relation} {link.target}" for link in own if link.kind is not sdk.LinkKind.MEMORY
    ]
    details += [
        f"{label(each)} {row(entries.of_summary(each.memory, each.status))}"
        for each in linked
        if not (board and each.is_incoming and each.relation == SUBTASK_OF)
    ]
    details += [f"subtask {_row(child, board)}" for child in children]
    json = _json(entry, board) | {
        "links": [attrs.asdict(link) for link in own],
        "linked_from": [{"relation": each.relation, "id": each.memory.id} for each in incoming],
    }
    if board:
        json["children"] = [_json(child, board) for child in children]
    return Answer(json, lines + (["", *details] if details else []))


def label(neighbour: sdk.Linked) -> str:
    """Say how a memory stands to its neighbour, in words that the neighbour's id can follow."""
    if not neighbour.is_incoming:
        return neighbour.relation
    inverses = {BLOCKED_BY: "blocks", SUBTASK_OF: "parent_of", entries.RELATED_TO: "related_to"}
    return inverses.get(neighbour.relation, f"linked as {neighbour.relation} from")


def marks(entry: Entry) -> list[str]:
    due = f"{'overdue since' if entry.is_overdue else 'due'} {entry.due}" if entry.due else ""
    found = (
        entry.kind,
        entry.status,
        entry.standing * (entry.standing is not sdk.Status.ACTIVE),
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
    return sdk.quoted(sdk.plain("\n".join(lines)), _QUOTED_CHARACTERS)


def _tagged(found: list[Entry], tags: Sequence[str]) -> list[Entry]:
    wanted = set(entries.tags_of(list(tags)))
    return [entry for entry in found if wanted <= set(map(str.lower, entry.tags))]


def _listed(found: list[Entry], board: Board | None) -> Answer:
    json: dict[str, object] = {"results": [_json(entry, board) for entry in found]}
    return Answer(json, [_row(entry, board) for entry in found])


def _id_of(entry: Entry | None) -> str | None:
    return entry.id if entry else None


def _row(entry: Entry, board: Board | None, *remarks: str) -> str:
    if board and (progress := board.progress(entry)):
        remarks = (f"{progress.done} of {progress.total} done", *remarks)
    if board and board.waits_for(entry):
        remarks = ("blocked", *remarks)
    return row(entry, *remarks)


def _json(entry: Entry, board: Board | None) -> dict[str, object]:
    json: dict[str, object] = {
        "id": entry.id,
        "title": entry.title,
        "body": entry.body,
        "tags": entry.tags,
        "revision": entry.revision,
        "created_at": entry.created_at.isoformat(),
    }
    if board is None:
        return json
    progress = board.progress(entry)
    return json | {
        "status": entry.status,
        "priority": entry.priority or None,
        "due": entry.due and entry.due.isoformat(),
        "assignee": entry.assignee or None,
        "parent": _id_of(board.parent(entry)),
        "waits_for": [blocker.id for blocker in board.waits_for(entry)],
        "progress": progress and attrs.asdict(progress),
    }
