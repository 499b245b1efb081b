"""The tasks in a session's brief: those that are due, or of high priority."""

from datetime import timedelta

from memorax import sdk
from memorax_notebook import entries

_LOOKED_AT, _MOST, _TITLE_CHARACTERS = 1000, 3, 80
_HIGH = ("critical", "high")
_NEVER = "9999"


def offer(host: sdk.Host) -> sdk.Offer | None:
    # Not from the board, which reads the whole scope: the session waits for this.
    tasks = sorted(filter(_presses, host.memories(entries.TASK, limit=_LOOKED_AT)), key=_urgency)
    if not tasks:
        return None
    lines = [_line(task) for task in tasks[:_MOST]]
    if len(tasks) > _MOST:
        lines.append(f"({len(tasks) - _MOST} more: list them with the tool `task`.)")
    title = "Tasks that are due or of high priority"
    ids = tuple(task.id for task in tasks[:_MOST])
    return sdk.Offer(
        key="pressing-tasks", title=title, text="\n".join(lines), priority=15, memories=ids
    )


def _due(task: sdk.StoredMemory) -> str:
    """ISO dates sort as text."""
    return str(task.data.get("due") or _NEVER)


def _presses(task: sdk.StoredMemory) -> bool:
    is_due = _due(task) <= (entries.today() + timedelta(days=1)).isoformat()
    is_open = task.data.get("status") not in entries.CLOSED
    return is_open and (is_due or task.data.get("priority") in _HIGH)


def _urgency(task: sdk.StoredMemory) -> tuple[bool, str]:
    return task.data.get("priority") != "critical", _due(task)


def _line(task: sdk.StoredMemory) -> str:
    marks = [task.id, str(task.data.get("priority") or "")]
    if _due(task) != _NEVER:
        marks.append(f"due {_due(task)}")
    title = entries.split(task.text)[0][:_TITLE_CHARACTERS]
    return f"- {title} ({', '.join(filter(None, marks))})"
