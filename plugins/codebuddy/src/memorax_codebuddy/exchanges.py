"""From records to turns.

An exchange is a prompt with all that descends from it. It can end more than once: another hook
may send the model back to work, and a background task may report later.
"""

import contextlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codebuddy.records import TASK_REPORT, Assistant, Call, Node, Result, Torn, User

_EDITING_TOOLS = {"Edit", "MultiEdit", "NotebookEdit", "Write"}
_LAUNCHING_CALL = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>")


@attrs.frozen(kw_only=True)
class _EditInput:
    file_path: str | None = None
    notebook_path: str | None = None


@attrs.frozen(kw_only=True)
class Ending:
    """The turn as it stood when the model gave an answer and stopped."""

    position: int
    response: Assistant
    typed: tuple[str, ...]
    answers: tuple[str, ...]
    files: tuple[str, ...]


@attrs.define
class Exchange:
    opener: User
    typed: list[str] = attrs.field(init=False)
    flaw: sdk.SkipReason | None = None
    """Why the model's latest run gave no answer, if the transcript tells."""
    is_closed: bool = False
    is_torn: bool = False
    """Whether the transcript ends in the middle of a line that may belong here."""
    _past: list[Ending] = attrs.field(factory=list)
    _standing: Ending | None = None
    """The latest answer, which turns out to be a remark if the model goes on unasked."""
    _kept_answers: tuple[str, ...] = ()
    _members: set[str | None] = attrs.field(factory=set)
    _calls: dict[str, Call] = attrs.field(factory=dict)
    _files: list[str] = attrs.field(factory=list)

    def __attrs_post_init__(self) -> None:
        self.typed = [self.opener.words]
        self._members.add(self.opener.id)

    @property
    def is_usable(self) -> bool:
        return bool(self.opener.id and self.opener.session and self.typed[0])

    @property
    def endings(self) -> list[Ending]:
        return [*self._past, self._standing] if self._standing else self._past

    def turn(self, ending: Ending, undated_at: datetime) -> sdk.Turn:
        return sdk.Turn(
            id=f"{self.opener.session}:{self.opener.id}",  # a fork keeps both
            user="\n\n".join(ending.typed),
            assistant="\n\n".join(ending.answers),
            at=self.opener.timestamp or undated_at,
            files=ending.files,
        )

    def add(self, position: int, record: Node) -> None:
        parent = record.parent
        if isinstance(record, User) and record.flags.is_aside:
            parent = record.before_summary or parent  # a summary starts a tree of its own
        if self.is_closed or parent is None or parent not in self._members:
            return
        self._members.add(record.id)
        match record:
            case User():
                self._add_user(record)
            case Assistant() if not record.flags.is_aside:
                self._add_response(position, record)
            case Call():
                self._standing = None
                self._calls[record.call] = record
            case Result(status="completed") if call := self._calls.get(record.call):
                self._files += _edited_files(call)

    def _add_user(self, record: User) -> None:
        if words := record.words:
            self.typed.append(words)
        if not (ending := self._standing):
            return
        self._past.append(ending)
        self._standing = None
        if words:
            self._kept_answers = ending.answers
        elif record.text.startswith(TASK_REPORT):
            self._kept_answers = ending.answers
            # What the model says about another turn's task does not answer this prompt.
            self.is_closed = self._calls.keys().isdisjoint(_LAUNCHING_CALL.findall(record.text))

    def _add_response(self, position: int, record: Assistant) -> None:
        rival, self._standing = self._standing, None
        self.flaw = _flaw_of(record)
        if record.status != "completed" or not (text := record.text):
            return
        if rival and rival.response.parent == record.parent and rival.response.id != record.id:
            self.flaw, self.is_closed = sdk.SkipReason.AMBIGUOUS, True
            return
        self._standing = Ending(
            position=position,
            response=record,
            typed=tuple(self.typed),
            answers=(*self._kept_answers, text),
            files=tuple(dict.fromkeys(self._files)),
        )


def exchanges_of(
    transcript: Path, records: Iterable[tuple[int, Node | Torn]], before: int | None = None
) -> Iterator[Exchange]:
    """Give the exchanges that begin before a byte, each one whole."""
    exchange = None
    for position, record in records:
        match record:
            case User() if exchange and record.id == exchange.opener.id:
                if not exchange.endings:  # a prompt that is written again replaces the first
                    exchange = Exchange(record)
            case User() if record.opens_turn:
                if exchange:
                    exchange.is_closed = True
                    yield exchange
                if before is not None and position >= before:
                    return
                exchange = Exchange(record)
            case Node() if exchange:
                exchange.add(position, record)
            case Torn(is_whole_line=True) if exchange:
                raise sdk.Unreadable(
                    f"{transcript} is damaged (the line at byte {position}: {record.cause}).",
                    "import a copy without that line.",
                )
            case Torn() if exchange:
                exchange.is_torn = True
    if exchange:
        yield exchange


def _flaw_of(response: Assistant) -> sdk.SkipReason | None:
    if response.status != "incomplete":
        return None
    match response.flags.error:
        case None | {"message": "Interrupted by user"}:
            return sdk.SkipReason.INTERRUPTED
    return sdk.SkipReason.FAILED


def _edited_files(call: Call) -> list[str]:
    if call.name in _EDITING_TOOLS and isinstance(call.arguments, str):
        # The model wrote the arguments; odd ones must not cost the turn.
        with contextlib.suppress(sdk.Unreadable):
            edit = sdk.parse_json(call.arguments, _EditInput)
            return [path for path in (edit.file_path, edit.notebook_path) if path]
    return []
