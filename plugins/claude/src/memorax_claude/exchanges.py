"""From records to turns.

An exchange is a prompt, or the report of a background task, with all that the model did about it.
A turn is a prompt's exchange together with those about the tasks that it launched.
"""

import re
from collections.abc import Iterable

import attrs

from memorax import sdk
from memorax_claude.records import (
    Assistant,
    Block,
    Record,
    StopHooksRan,
    Torn,
    TypedMidTurn,
    User,
    texts,
)

_EDITING_TOOLS = {"Edit", "MultiEdit", "NotebookEdit", "Write"}
_LAUNCHING_CALL = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>")
_TYPED_SKILL = re.compile(
    r"<command-message>[^<]*</command-message>\s*<command-name>(?P<name>[^<]+)</command-name>"
    r"\s*(?:<command-args>(?P<arguments>.*)</command-args>)?",
    re.DOTALL,
)


@attrs.frozen(kw_only=True)
class _EditInput:
    file_path: str | None = None
    notebook_path: str | None = None


@attrs.define
class Exchange:
    opener: User
    typed: list[str] = attrs.field(factory=list)
    responses: list[Assistant] = attrs.field(factory=list)
    calls: dict[str, Block] = attrs.field(factory=dict)
    files: list[str] = attrs.field(factory=list)
    interrupted: bool = False
    settled: bool = False
    """Whether the transcript shows that nothing more will be added."""

    @classmethod
    def read(cls, opener: User, records: Iterable[Record | None]) -> "Exchange":
        """Read the records after `opener`, as far as they belong to it."""
        exchange = cls(opener)
        if opener.is_prompt:
            exchange.typed += _own_words(opener)
        for record in records:
            match record:
                case User() if exchange._is_foreign(record):
                    exchange.settled = True
                    break
                case User():
                    exchange._add_user(record)
                case Assistant():
                    exchange._add_response(record)
                case TypedMidTurn(blocks):
                    exchange.typed += texts(blocks)
                case StopHooksRan():
                    exchange.settled = not record.may_continue
                # The lost line may have been the next prompt, whose answer is not ours.
                case Torn() if exchange.answer:
                    break
        return exchange

    @property
    def answer(self) -> str:
        """The text of the last response, if that one ended the turn."""
        if not self.responses or (last := self.responses[-1].message).stop_reason != "end_turn":
            return ""
        parts = (record.message for record in self.responses if record.message.id == last.id)
        return "\n\n".join(text for part in parts for text in texts(part.blocks))

    @property
    def flaw(self) -> sdk.SkipReason | None:
        if self.interrupted:
            return sdk.SkipReason.INTERRUPTED
        if self.responses and self.responses[-1].is_error:
            return sdk.SkipReason.FAILED
        if not self.answer:
            return sdk.SkipReason.NO_ANSWER
        if self.opener.is_prompt and not self.typed:
            return sdk.SkipReason.NO_PROMPT
        return None

    def _is_foreign(self, record: User) -> bool:
        other_prompt = record.prompt_id not in (None, self.opener.prompt_id)
        return other_prompt or record.turn_prompt_id not in (None, prompt_id_of(self.opener))

    def _add_user(self, record: User) -> None:
        self.interrupted |= record.interrupted is not None
        for result in record.message.blocks:
            call = self.calls.get(result.tool_use_id)
            if call and call.name in _EDITING_TOOLS and not result.is_error:
                edit = sdk.structure(call.input, _EditInput)
                if path := edit.file_path or edit.notebook_path:
                    self.files.append(path)

    def _add_response(self, record: Assistant) -> None:
        # On a resume or a fork, the client itself answers what was left unanswered.
        if record.message.model == "<synthetic>" and not record.is_error:
            return
        self.settled = False
        self.responses.append(record)
        self.calls |= {call.id: call for call in record.message.blocks if call.type == "tool_use"}


def prompt_id_of(opener: User) -> str | None:
    """The id by which hooks name the exchange."""
    return opener.turn_prompt_id or opener.prompt_id


def launching_call(opener: User) -> str | None:
    """The id of the tool call whose background task reports here."""
    if not opener.is_notification:
        return None
    found = _LAUNCHING_CALL.search("".join(texts(opener.message.blocks)))
    return found[1] if found else None


def turns_of(exchanges: Iterable[Exchange]) -> list[sdk.Turn]:
    """Join exchanges, given oldest first, into completed turns."""
    turns: list[list[Exchange]] = []
    turn_of_call: dict[str | None, list[Exchange]] = {}
    for exchange in exchanges:
        if exchange.flaw:
            continue
        if exchange.opener.is_prompt:
            turns.append(turn := [])
        elif not (turn := turn_of_call.get(launching_call(exchange.opener), [])):
            continue
        turn.append(exchange)
        turn_of_call.update(dict.fromkeys(exchange.calls, turn))
    return [_joined(turn) for turn in turns]


def _joined(exchanges: list[Exchange]) -> sdk.Turn:
    prompt = exchanges[0].opener
    return sdk.Turn(
        id=prompt.turn_prompt_id or prompt.uuid,  # the two ids that a fork keeps
        user="\n\n".join(text for exchange in exchanges for text in exchange.typed),
        assistant="\n\n".join(exchange.answer for exchange in exchanges),
        at=prompt.timestamp,
        files=tuple(dict.fromkeys(path for exchange in exchanges for path in exchange.files)),
    )


def _own_words(prompt: User) -> list[str]:
    words = texts(prompt.message.blocks)
    if words and prompt.prompt_source is None and (skill := _TYPED_SKILL.fullmatch(words[0])):
        words[0] = f"{skill['name']} {skill['arguments'] or ''}".rstrip()
    return words
