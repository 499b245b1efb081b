"""Group records into exchanges, and make a turn of each.

An exchange is a prompt with all that descends from it. It can end more than once: another hook
may send the model back to work, and a background task may report later.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codebuddy import records, rewinds, tool_calls
from memorax_codebuddy.records import TASK_REPORT, Assistant, Call, Node, Result, Torn, User

_LAUNCHING_CALL = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>")


@attrs.frozen(kw_only=True)
class Progress:
    """What a turn holds at some point."""

    words: tuple[str, ...]
    answers: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    plans: tuple[str, ...] = ()
    steps: tuple[sdk.ShellRun | sdk.FileEdit, ...] = ()


@attrs.frozen(kw_only=True)
class Ending:
    """The turn as it stood when the model gave an answer and stopped."""

    position: int
    response: Assistant
    progress: Progress


@attrs.define
class Exchange:
    transcript: Path
    position: int
    opener: User
    progress: Progress = attrs.field(init=False)
    """Without the latest answer."""
    has_failed: bool = False
    """Whether the model's latest run was interrupted or met an error."""
    is_closed: bool = False
    is_ambiguous: bool = False
    is_torn: bool = False
    """Whether the transcript ends in the middle of a line that may belong here."""
    is_damaged: bool = False
    _past: list[Ending] = attrs.field(factory=list)
    _standing: Ending | None = None
    """The latest answer, which turns out to be a remark if the model goes on unasked."""
    _belongs: dict[str, bool] = attrs.field(factory=dict)
    _calls: dict[str, Call] = attrs.field(factory=dict)

    def __attrs_post_init__(self) -> None:
        self.progress = Progress(words=(self.opener.words,))
        if self.opener.id:
            self._belongs[self.opener.id] = True

    @property
    def endings(self) -> list[Ending]:
        return [*self._past, self._standing] if self._standing else self._past

    def outcome(
        self, session: str, undated_at: datetime, ending: Ending | None = None
    ) -> sdk.Turn | sdk.Skipped:
        """Give the turn at `ending`, else at its last one. Without any, it is unfinished."""
        if not self.opener.words:
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        if not self.opener.id:
            return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
        ending = ending or next(reversed(self.endings), None)
        if self.is_ambiguous and not ending:
            return sdk.Skipped(sdk.SkipReason.AMBIGUOUS)
        progress = ending.progress if ending else self.progress
        rewound = rewinds.rewound_before(self.transcript, self.position, self.opener.parent)
        return sdk.Turn(
            id=turn_id(self.opener, session),
            user="\n\n".join(progress.words),
            assistant="\n\n".join(progress.answers),
            at=self.opener.timestamp or undated_at,
            files=tuple(dict.fromkeys(progress.files)),
            unfinished=ending is None,
            plans=progress.plans,
            steps=progress.steps,
            undoes=tuple(turn_id(each, session) for each in rewound if each.id != self.opener.id),
        )

    def abandon(self) -> None:
        """With neither a Stop nor a prompt after it, the last text may be a remark."""
        if not self.is_closed:
            self._standing = None

    def add(self, position: int, record: Node) -> None:
        if self.is_closed:
            return
        belongs = self._descends(record)
        if record.id:
            self._belongs.setdefault(record.id, belongs)
        if not belongs:
            return
        match record:
            case User():
                self._add_user(record)
            case Assistant() if not record.flags.is_aside:
                self._add_response(position, record)
            case Call():
                self._standing = None
                self._calls[record.call] = record
            case Result():
                self._add_result(record)

    def _descends(self, record: Node) -> bool:
        """A parent that is not named, or was never written, is no proof of another branch."""
        parent = record.parent
        if isinstance(record, User) and record.flags.is_aside:
            parent = record.before_summary or parent  # a summary starts a tree of its own
        if parent is None:
            return not record.flags.is_subagent
        if parent in self._belongs:
            return self._belongs[parent]
        if self.is_damaged and not isinstance(record, Result):
            # The damaged line may be the prompt of the next turn.
            request = record.flags.request
            self.is_closed = request is None or request != self.opener.flags.request
            return not self.is_closed
        return not records.is_named_before(self.transcript, parent, self.position)

    def _add_user(self, record: User) -> None:
        if ending := self._standing:
            self._past.append(ending)
            self.progress, self._standing = ending.progress, None
            if not record.words and record.text.startswith(TASK_REPORT):
                # What the model says about another turn's task does not answer this prompt.
                self.is_closed = self._calls.keys().isdisjoint(_LAUNCHING_CALL.findall(record.text))
        if words := record.words:
            self.progress = attrs.evolve(self.progress, words=(*self.progress.words, words))

    def _add_result(self, result: Result) -> None:
        if not (call := self._calls.get(result.call)):
            if self.is_damaged:
                self._standing = None
            return
        so_far = self.progress
        decided = [each for each in tool_calls.decisions(call, result) if each not in so_far.words]
        self.progress = attrs.evolve(
            so_far,
            words=(*so_far.words, *decided),
            files=(*so_far.files, *tool_calls.edited_files(call, result)),
            plans=(*so_far.plans, *tool_calls.approved_plans(call, result)),
            steps=(*so_far.steps, *tool_calls.steps(call, result)),
        )

    def _add_response(self, position: int, record: Assistant) -> None:
        rival, self._standing = self._standing, None
        self.has_failed = record.status in ("incomplete", "error") or bool(record.flags.error)
        if self.has_failed or record.status not in ("completed", None) or not record.text:
            return
        if rival and _are_rivals(rival.response, record):
            self.is_ambiguous = self.is_closed = True
            return
        progress = attrs.evolve(self.progress, answers=(*self.progress.answers, record.text))
        self._standing = Ending(position=position, response=record, progress=progress)


def turn_id(prompt: User, session: str) -> str:
    return f"{prompt.session or session}:{prompt.id}"  # a fork keeps both


def exchanges_of(
    transcript: Path, start: int = 0, before: int | None = None
) -> Iterator[Exchange | Torn]:
    """Give the exchanges that begin between two bytes, each one whole, and the damaged lines."""
    exchange = None
    for position, record in records.read(transcript, start):
        match record:
            case User() if exchange and record.id and record.id == exchange.opener.id:
                if not exchange.endings:  # a prompt that is written again replaces the first
                    exchange = Exchange(transcript, exchange.position, record)
            case User() if record.opens_turn:
                if exchange:
                    exchange.is_closed = True
                    yield exchange
                if before is not None and position >= before:
                    return
                exchange = Exchange(transcript, position, record)
            case Node() if exchange:
                exchange.add(position, record)
            case Torn(is_whole_line=True):
                if exchange:
                    exchange.is_damaged = True
                yield record
            case Torn() if exchange:
                exchange.is_torn = True
    if exchange:
        yield exchange


def _are_rivals(first: Assistant, second: Assistant) -> bool:
    are_siblings = first.parent is not None and first.parent == second.parent
    return are_siblings and first.id != second.id and first.status == second.status == "completed"
