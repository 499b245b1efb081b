"""The tasks that a session begins with: those that are due, or of high priority."""

from datetime import timedelta

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.board import Board
from memorax_notebook.stored import Entry

_MOST, _TITLE_CHARACTERS = 3, 80


def offer(host: sdk.Host) -> sdk.Offer | None:
    tasks = sorted(filter(_presses, Board(host).select("open")), key=lambda t: not t.is_overdue)
    if not tasks:
        return None
    lines = [_line(task) for task in tasks[:_MOST]]
    if len(tasks) > _MOST:
        lines.append(f"({len(tasks) - _MOST} more: list them with the tool `task`.)")
    title = "Tasks that are due or of high priority"
    return sdk.Offer(key="pressing-tasks", title=title, text="\n".join(lines), priority=15)


def _presses(task: Entry) -> bool:
    is_due = task.due is not None and task.due <= entries.today() + timedelta(days=1)
    return is_due or task.priority in ("critical", "high")


def _line(task: Entry) -> str:
    marks = filter(None, (task.id, task.priority, f"due {task.due}" if task.due else ""))
    return f"- {entries.split(task.text)[0][:_TITLE_CHARACTERS]} ({', '.join(marks)})"
