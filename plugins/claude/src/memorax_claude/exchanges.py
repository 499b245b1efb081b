"""Group records into exchanges: a prompt, report or aside, and all that the model did about it.

In the records of older versions, a last response that calls no tool is the answer.
"""

from collections.abc import Iterable

import attrs

from memorax import sdk
from memorax_claude.prompts import request_in
from memorax_claude.records import (
    Assistant,
    Block,
    Record,
    Role,
    StopHooksRan,
    Torn,
    TurnTimed,
    TypedMidTurn,
    User,
    texts,
)
from memorax_claude.tool_calls import ToolCall

_CUT_OFF = ("max_tokens", "model_context_window_exceeded")
_GOES_ON = ("tool_use", "pause_turn")


@attrs.define
class _Response:
    id: str | None
    texts: list[str] = attrs.field(factory=list)
    stop_reason: str | None = None
    """Older versions leave it out, so only what follows shows that the response was an answer."""
    is_commentary: bool = False
    is_confirmed: bool = False
    """Something else shows that the turn ended with it."""
    awaits_rest: bool = False
    """The output limit cut it off, and the client asked the model to go on."""

    @property
    def is_proven(self) -> bool:
        return bool(self.stop_reason) or self.is_confirmed


@attrs.define(eq=False)
class Exchange:
    opener: User | None
    """None if it was lost."""
    role: Role
    typed: list[str] = attrs.field(factory=list)
    plans: list[str] = attrs.field(factory=list)
    calls: dict[str, Block] = attrs.field(factory=dict)
    files: list[str] = attrs.field(factory=list)
    reads: list[str] = attrs.field(factory=list)
    steps: list[sdk.ShellRun | sdk.FileEdit] = attrs.field(factory=list)
    heard: set[str] = attrs.field(factory=set)
    """The uuids of its records of the type `user`."""
    said: set[str] = attrs.field(factory=set)
    """The uuids of its responses."""
    has_response: bool = False
    is_cut_short: bool = False
    """The last thing that happened is an interrupt or an error."""
    settled: bool = False
    """Whether the transcript shows that nothing more will be added."""
    _answers: list[_Response] = attrs.field(factory=list, init=False)
    _latest: _Response | None = attrs.field(default=None, init=False)

    @classmethod
    def opened_by(cls, opener: User) -> "Exchange":
        role = opener.role
        if role is Role.NOTE:
            # A schedule's prompt is marked like a note. After a summary, the work goes on.
            role = Role.REPORT if opener.is_summary else Role.ASIDE
        exchange = cls(opener, role, heard={opener.uuid})
        if role is Role.PROMPT:
            request = request_in(opener.words or opener.placeholders)
            exchange.typed = request.words
            if request.plan:
                exchange.plans.append(request.plan)
        return exchange

    def answer(self, *, needs_proof: bool = False) -> list[str]:
        """The text of each response that the model meant as its last word."""
        responses = [each for each in self._candidates if each.is_proven or not needs_proof]
        while responses and responses[-1].awaits_rest and not responses[-1].is_confirmed:
            responses.pop()
        return [text for response in responses for text in response.texts]

    def confirm(self, digest: str) -> bool:
        """Take a Stop hook's word that the turn ended with this text, if it is on record."""
        named = [each for each in self._candidates if digest in map(sdk.digest, each.texts)]
        if named:
            named[-1].is_confirmed = True
        return bool(named)

    @property
    def has_stopped(self) -> bool:
        """Whether the record shows that the latest response was the last."""
        return bool(self._latest and self._latest.is_proven and self._is_at_rest)

    def takes(self, record: Record) -> bool:
        match record:
            case Torn():
                # The lost line may have been the next prompt, whose answer is not ours.
                return not record.was_prompt and (record.was_response or not self._is_at_rest)
            case User(results=[]):
                return record.role is Role.NOTE and not self._is_foreign(record)
        return True

    def add(self, record: Record) -> None:
        match record:
            case User():
                self.heard.add(record.uuid)
                self._add_note(record)
            case Assistant():
                self._add_response(record)
            case TypedMidTurn(words):
                self.typed += words
            case StopHooksRan():
                self.settled = not record.may_continue
                self._confirm_last()
                self._close()
            case TurnTimed():
                self._confirm_last()
            case Torn(was_response=True) if self._latest and not self._latest.stop_reason:
                self._latest.is_commentary = True

    @property
    def _candidates(self) -> list[_Response]:
        if self._latest and not self._latest.is_commentary:
            return [*self._answers, self._latest]
        return self._answers

    def _confirm_last(self) -> None:
        # A hook's feedback is written before the note that the hooks ran.
        last = self._latest or (self._answers[-1] if self._answers else None)
        if last and not self.is_cut_short:
            last.is_confirmed = True

    @property
    def _is_at_rest(self) -> bool:
        if latest := self._latest:
            return bool(latest.texts) and not latest.is_commentary
        return self.is_cut_short or self.settled

    def _is_foreign(self, record: User) -> bool:
        own = self.opener
        if record.is_interrupt:
            return False
        if not own:
            return bool(record.hook_id) and not self.has_response
        if not own.prompt_id:
            return False
        other_prompt = record.prompt_id not in (None, own.prompt_id)
        return other_prompt or record.turn_prompt_id not in (None, own.hook_id)

    def _add_note(self, record: User) -> None:
        for result in record.results:
            if call := self.calls.get(result.tool_use_id):
                self._add_call(ToolCall(call, result, record))
            else:  # the call's line is damaged, yet its task's report belongs here
                self.calls[result.tool_use_id] = Block()
        if not record.results and record.is_interrupt:
            self._cut_short(record.interrupted)
        elif record.results and self._latest and not self._latest.stop_reason:
            self._latest.is_commentary = True
        elif not record.results:
            self._close()
            if self._answers and self._answers[-1].stop_reason in _CUT_OFF:
                self._answers[-1].awaits_rest = True

    def _add_call(self, call: ToolCall) -> None:
        self.files += filter(None, [call.edited_file])
        self.reads += filter(None, [call.read_path])
        self.steps += filter(None, [call.step])
        self.plans += filter(None, [call.approved_plan])
        self.typed += [words for words in call.users_words if words not in self.typed]

    def _add_response(self, record: Assistant) -> None:
        message = record.message
        if record.uuid:
            self.said.add(record.uuid)
        if record.is_error:
            return self._cut_short()
        # On a resume or a fork, the client itself answers what was left unanswered.
        if message.model == "<synthetic>":
            return None
        if self._latest and self._latest.id != message.id and self._latest.stop_reason:
            self._close()
        if not self._latest or self._latest.id != message.id:
            self._latest = _Response(message.id)
        self.has_response, self.is_cut_short, self.settled = True, False, False
        calls = {block.id: block for block in message.blocks if block.type == "tool_use"}
        self.calls |= calls
        self._latest.texts += texts(message.blocks)
        self._latest.stop_reason = message.stop_reason
        if calls or record.is_aborted or message.stop_reason in _GOES_ON:
            self._latest.is_commentary = True
            # What the output limit cut off went on as work, so it was no answer.
            while self._answers and self._answers[-1].stop_reason in _CUT_OFF:
                self._answers.pop()
        elif message.stop_reason == "refusal":  # the provider broke the response off
            self._latest.is_commentary = self.is_cut_short = True
        return None

    def _cut_short(self, response_id: str | None = None) -> None:
        latest = self._latest
        if latest and (not latest.stop_reason or (response_id and response_id == latest.id)):
            latest.is_commentary = True
        self._close()
        self.is_cut_short = True

    def _close(self) -> None:
        if self._latest and not self._latest.is_commentary:
            self._answers.append(self._latest)
        self._latest = None


def exchanges_of(records: Iterable[Record | None]) -> list[Exchange]:
    exchanges = [Exchange(None, Role.ASIDE)]
    for record in filter(None, records):
        if exchanges[-1].takes(record):
            exchanges[-1].add(record)
            continue
        exchanges[-1].settled = isinstance(record, User) or exchanges[-1].settled
        if isinstance(record, User):
            exchanges.append(Exchange.opened_by(record))
        else:
            exchanges.append(Exchange(None, Role.ASIDE))
    return exchanges
