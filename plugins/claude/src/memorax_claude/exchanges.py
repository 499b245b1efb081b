"""An exchange: a prompt, a report or an aside, with all that the model did about it."""

from collections.abc import Iterable

import attrs

from memorax_claude.prompts import request_in
from memorax_claude.records import (
    Assistant,
    Block,
    Record,
    Role,
    StopHooksRan,
    Torn,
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


@attrs.define
class Exchange:
    opener: User | None
    """None if it was lost."""
    role: Role
    typed: list[str] = attrs.field(factory=list)
    plans: list[str] = attrs.field(factory=list)
    calls: dict[str, Block] = attrs.field(factory=dict)
    files: list[str] = attrs.field(factory=list)
    has_response: bool = False
    is_cut_short: bool = False
    """The last thing that happened is an interrupt or an error."""
    settled: bool = False
    """Whether the transcript shows that nothing more will be added."""
    _answers: list[_Response] = attrs.field(factory=list, init=False)
    _latest: _Response | None = attrs.field(default=None, init=False)

    @classmethod
    def opened_by(cls, opener: User, role: Role) -> "Exchange":
        if role is not Role.PROMPT:
            return cls(opener, role)
        request = request_in(opener.words)
        return cls(opener, role, typed=request.words, plans=[request.plan] * bool(request.plan))

    @property
    def answer(self) -> list[str]:
        """The text of each response that the model meant as its last word."""
        latest = [self._latest] if self._latest and not self._latest.is_commentary else []
        return [text for response in self._answers + latest for text in response.texts]

    @property
    def has_stopped(self) -> bool:
        """Whether the latest response says itself that it was the last."""
        return bool(self._latest and self._latest.stop_reason and self._is_at_rest)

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
                self._add_note(record)
            case Assistant():
                self._add_response(record)
            case TypedMidTurn(words):
                self.typed += words
            case StopHooksRan():
                self.settled = not record.may_continue
                self._close()
            case Torn(was_response=True) if self._latest and not self._latest.stop_reason:
                self._latest.is_commentary = True

    @property
    def _is_at_rest(self) -> bool:
        if latest := self._latest:
            return bool(latest.texts) and not latest.is_commentary
        return self.is_cut_short or self.settled

    def _is_foreign(self, record: User) -> bool:
        own = self.opener
        if not own or not own.prompt_id or record.is_interrupt:
            return False
        other_prompt = record.prompt_id not in (None, own.prompt_id)
        return other_prompt or record.turn_prompt_id not in (None, own.hook_id)

    def _add_note(self, record: User) -> None:
        for result in record.results:
            if call := self.calls.get(result.tool_use_id):
                self._add_call(ToolCall(call, result, record))
        if not record.results and record.is_interrupt:
            self._cut_short(record.interrupted)
        elif record.results and self._latest and not self._latest.stop_reason:
            self._latest.is_commentary = True
        elif not record.results:
            self._close()

    def _add_call(self, call: ToolCall) -> None:
        self.files += filter(None, [call.edited_file])
        self.plans += filter(None, [call.approved_plan])
        self.typed += [words for words in call.users_words if words not in self.typed]

    def _add_response(self, record: Assistant) -> None:
        message = record.message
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
            role = Role.ASIDE if record.role is Role.NOTE else record.role
            exchanges.append(Exchange.opened_by(record, role))
        else:
            exchanges.append(Exchange(None, Role.ASIDE))
    return exchanges
