"""The task board. An imported or shared task may hold anything in its data."""

from datetime import date, datetime

import attrs

from memorax import sdk
from memorax_dashboard.api.query import Query
from memorax_dashboard.api.rows import PAGE_ROWS, clipped, title_of

_STATUSES = ("backlog", "todo", "in_progress", "review", "done", "cancelled")
_CLOSED = ("done", "cancelled")
_URGENCY = {"critical": 0, "high": 1, "medium": 2, "low": 3}
_TASKS_PER_CALL = 500
_LABEL_CHARACTERS, _TAGS = 40, 4


@attrs.frozen(kw_only=True)
class _Card:
    id: str
    revision: int
    title: str
    priority: str
    due: str
    assignee: str
    tags: list[str]
    parent: str
    blockers: int


def board(query: Query) -> object:
    """The query gives each column's offset under its status. `focus` turns to a task's page."""
    tasks = _all_tasks(query)
    columns = []
    for status in _STATUSES:
        held = [task for task in tasks.values() if _status(task) == status]
        held.sort(key=_turn)
        ids, focus = [task.id for task in held], query.text("focus")
        place = ids.index(focus) if focus in ids else query.number(status)
        offset = min(place, max(len(held) - 1, 0)) // PAGE_ROWS * PAGE_ROWS
        cards = [_card(task, tasks) for task in held[offset:][:PAGE_ROWS]]
        column = {"status": status, "offset": offset, "total": len(held), "size": PAGE_ROWS}
        columns.append(column | {"rows": cards})
    return {"columns": columns}


def _all_tasks(query: Query) -> dict[str, sdk.Summary]:
    tasks: list[sdk.Summary] = []
    while True:
        found = query.project.list(kinds=["task"], limit=_TASKS_PER_CALL, offset=len(tasks))
        tasks += found.results
        if len(found.results) < _TASKS_PER_CALL:
            return {task.id: task for task in tasks}


def _label(value: object) -> str:
    return clipped(value, _LABEL_CHARACTERS) if isinstance(value, str) else ""


def _status(task: sdk.Summary) -> str:
    status = _label(task.data.get("status"))
    return status if status in _STATUSES else "todo"


def _turn(task: sdk.Summary) -> tuple[int, date, datetime]:
    """The order of `memorax task list`, whose extension may not be installed."""
    urgency = _URGENCY.get(_label(task.data.get("priority")), _URGENCY["medium"])
    try:
        due = date.fromisoformat(_label(task.data.get("due")))
    except ValueError:
        due = date.max
    return urgency, due, task.created_at


def _card(task: sdk.Summary, tasks: dict[str, sdk.Summary]) -> _Card:
    def linked(relation: str) -> list[sdk.Summary]:
        targets = (link.target for link in task.links if link.relation == relation)
        return [tasks[target] for target in targets if target in tasks]

    tags = task.data.get("tags")
    return _Card(
        id=task.id,
        revision=task.revision,
        title=title_of(task.text),
        priority=_label(task.data.get("priority")),
        due=_label(task.data.get("due")),
        assignee=_label(task.data.get("assignee")),
        tags=list(filter(None, map(_label, tags[:_TAGS]))) if isinstance(tags, list) else [],
        parent=next((title_of(parent.text) for parent in linked("subtask_of")), ""),
        blockers=sum(_status(blocker) not in _CLOSED for blocker in linked("blocked_by")),
    )
