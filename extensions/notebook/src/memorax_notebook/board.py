"""A project's tasks, with their order, parents and blockers."""

from collections import defaultdict
from datetime import date, datetime

import attrs

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.entries import BLOCKED_BY, SUBTASK_OF, Entry

STATES = ("open", "ready", "blocked", "overdue", "all", *entries.STATUSES)
_URGENCY = {priority: rank for rank, priority in enumerate(entries.PRIORITIES)}


@attrs.frozen
class Progress:
    done: int
    total: int


class Board:
    """A task that is forgotten or superseded is not on it, so it blocks nothing."""

    def __init__(self, host: sdk.Host) -> None:
        tasks = sorted(entries.newest_first(host, entries.TASK), key=_turn)
        self._tasks = {task.id: task for task in tasks}
        self._children: dict[str, list[Entry]] = defaultdict(list)
        for task in tasks:
            if parent := self.parent(task):
                self._children[parent.id].append(task)

    def parent(self, task: Entry) -> Entry | None:
        return next(iter(self._linked(task, SUBTASK_OF)), None)

    def children(self, task: Entry) -> list[Entry]:
        return self._children[task.id]

    def waits_for(self, task: Entry) -> list[Entry]:
        return [each for each in self._linked(task, BLOCKED_BY) if task.is_open and each.is_open]

    def progress(self, task: Entry) -> Progress | None:
        """Count the direct children, except cancelled ones."""
        statuses = [child.status for child in self.children(task)]
        total = len(statuses) - statuses.count(entries.CANCELLED)
        return Progress(statuses.count(entries.DONE), total) if statuses else None

    def select(self, state: str) -> list[Entry]:
        """Give the tasks in one of `STATES`, the most pressing first."""
        return [task for task in self._tasks.values() if self._is(task, state)]

    def leads_to(self, start: Entry, relation: str, goal: Entry) -> bool:
        # An import or a team's merge can bring a cycle, so each task is visited once.
        seen, waiting = {start.id}, [start]
        while waiting:
            fresh = [each for each in self._linked(waiting.pop(), relation) if each.id not in seen]
            seen.update(each.id for each in fresh)
            waiting += fresh
        return goal.id in seen

    def _is(self, task: Entry, state: str) -> bool:
        match state:
            case "open":
                return task.is_open
            case "ready":
                parts = (child for child in self.children(task) if child.is_open)
                return task.status == entries.TODO and not (self.waits_for(task) or any(parts))
            case "blocked":
                return bool(self.waits_for(task))
            case "overdue":
                return task.is_overdue
        return state in ("all", task.status)

    def _linked(self, task: Entry, relation: str) -> list[Entry]:
        return [self._tasks[each] for each in task.ids_linked_as(relation) if each in self._tasks]


def _turn(task: Entry) -> tuple[bool, int, date, datetime]:
    urgency = _URGENCY.get(task.priority, _URGENCY["medium"])
    return not task.is_open, urgency, task.due or date.max, task.created_at
