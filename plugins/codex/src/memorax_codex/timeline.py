"""Assign entries to turns, and mark the turns that the user rewound."""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import attrs

from memorax_codex import steps
from memorax_codex.draft import Draft

_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(milliseconds=1)


@attrs.define
class Timeline:
    """The turns of a thread, oldest first."""

    origin: str
    began: datetime | None
    drafts: list[Draft] = attrs.field(factory=list)
    rewound: set[Draft] = attrs.field(factory=set)
    named: dict[str, Draft] = attrs.field(factory=dict)
    damaged_lines: int = 0
    _running: Draft | None = None
    _goal: str = ""

    def extend(self, entries: Iterable[steps.Entry]) -> None:
        for entry in entries:
            self.take(entry)

    def take(self, entry: steps.Entry) -> None:
        running = self._running
        match step := entry.step:
            case steps.Inherited(session):
                self.origin = session
            case steps.Started():
                self._start(entry, step)
            case steps.ReviewBegan(request):
                is_fresh = running and running.start and not running.prompted
                (running if running and is_fresh else self._open(entry)).review = request
            case steps.GoalSet(objective):
                self._goal = objective
            case steps.GoalPursued(objective):
                self._goal = objective or self._goal
                if running and not running.prompted:
                    running.goal = self._goal
            case steps.RolledBack(count):
                self._roll_back(count)
            case steps.Damaged(may_be_event):
                self.damaged_lines += 1
                if running:
                    running.damaged = True
                    # With no bounds on record, the line may have been the next turn's prompt.
                    if may_be_event and running.name is None and running.has_last_word:
                        self._running = None
            case _ if draft := self._owner(entry):
                draft.take(step)
                if draft is self._running and draft.ended:
                    self._running = None

    def _start(self, entry: steps.Entry, start: steps.Started) -> None:
        draft = self._running
        if draft and draft.review and not (draft.has_last_word or draft.failed or draft.prompted):
            # The reviewer's turn, inside the user's. Hooks know only this one.
            draft.prompted = True
            if entry.turn:
                self.named[entry.turn] = draft
                draft.name = draft.name or entry.turn
        else:
            draft = self.named.get(entry.turn or "") or self._open(entry, start.at)
        draft.start, draft.ended, draft.failed = start, False, False
        if start.trigger == "goal":
            draft.goal = self._goal
        self._running = draft

    def _owner(self, entry: steps.Entry) -> Draft | None:
        # The id goes first: a step of one turn can arrive during a later one.
        if known := self.named.get(entry.turn or ""):
            return known
        running = self._running
        if isinstance(entry.step, steps.Prompted | steps.Delegated):
            is_under_review = running and running.review and not running.has_last_word
            if running and is_under_review and not running.failed:
                return running
            is_bounded = running and (running.name or running.start)
            return running if is_bounded and not entry.turn else self._open(entry)
        if running is None or not entry.turn or running.review:
            return running
        if running.name:
            return None
        # The start is lost, and a later line tells the id.
        if as_uuid(entry.turn):
            running.name, self.named[entry.turn] = entry.turn, running
        return running

    def _open(self, entry: steps.Entry, at: datetime | None = None) -> Draft:
        # A legacy fork stamps the lines that it copies anew, so a line's own time comes late.
        at = _refined(at, entry.turn) if at else entry.written
        at = at or (self.drafts[-1].at + _TICK if self.drafts else self.began or _EPOCH)
        self._running = draft = Draft(entry.turn, at, self.origin)
        self.drafts.append(draft)
        if entry.turn:
            self.named[entry.turn] = draft
        return draft

    def _roll_back(self, count: int) -> None:
        # Turns without a prompt, such as /compact, do not count.
        for draft in reversed(self.drafts):
            if count > 0 and draft not in self.rewound:
                self.rewound.add(draft)
                count -= draft.prompted
        self._running = None


def as_uuid(turn: str | None) -> uuid.UUID | None:
    try:
        return uuid.UUID(turn or "")
    except ValueError:
        return None


def _refined(at: datetime, turn: str | None) -> datetime:
    # Whole seconds cannot order quick turns; a version 7 UUID begins with the milliseconds.
    if (name := as_uuid(turn)) and abs((exact := (name.int >> 80) / 1000) - at.timestamp()) < 2:
        return datetime.fromtimestamp(exact, UTC)
    return at
