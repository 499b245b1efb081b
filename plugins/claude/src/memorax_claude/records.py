"""The lines of a transcript that carry the conversation, as typed records.

Records are told apart by their fields, never by their text: people can type any marker.
"""

import re
from datetime import datetime

import attrs

from memorax import sdk

# Most bytes of a transcript are copies of requests and prompts, which the start of the line gives
# away. This only saves time: a line written in another order is parsed and then ignored.
_BOOKKEEPING = re.compile(
    rb'\{"type": ?"(?!(?:user|assistant|attachment|system)")'
    rb'|\{"parentUuid":[^{]*"attachment": ?\{"type": ?"(?!queued_command")'
)


@attrs.frozen(kw_only=True)
class Block:
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: object = None
    tool_use_id: str = ""
    is_error: bool | None = None


def _blocks(content: object) -> list[Block]:
    if isinstance(content, str):
        return [Block(type="text", text=content)]
    return sdk.structure(content, list[Block])


def texts(blocks: list[Block]) -> list[str]:
    return [block.text for block in blocks if block.type == "text" and block.text.strip()]


@attrs.frozen(kw_only=True)
class Message:
    content: object
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    blocks: list[Block] = attrs.field(init=False)

    @blocks.default
    def _from_content(self) -> list[Block]:
        return _blocks(self.content)


@attrs.frozen(kw_only=True)
class Origin:
    kind: str


_HUMAN = Origin(kind="human")


@attrs.frozen(kw_only=True)
class User:
    """A prompt, but also a tool result, a summary, a hook's feedback or an interrupt."""

    uuid: str
    timestamp: datetime
    message: Message
    origin: Origin | None = None
    prompt_id: str | None = attrs.field(default=None, alias="promptId")
    """A fork writes its first new prompt's id into every record that it copies."""
    turn_prompt_id: str | None = attrs.field(default=None, alias="turnPromptId")
    """Only on the record that began a turn, and on its summary. A fork keeps it."""
    turn_origin: str | None = attrs.field(default=None, alias="turnOrigin")
    prompt_source: str | None = attrs.field(default=None, alias="promptSource")
    is_meta: bool = attrs.field(default=False, alias="isMeta")
    is_summary: bool = attrs.field(default=False, alias="isCompactSummary")
    interrupted: str | None = attrs.field(default=None, alias="interruptedMessageId")

    @property
    def is_notification(self) -> bool:
        """Whether this is the report of a background task."""
        return self.origin == Origin(kind="task-notification") and not self.is_summary

    @property
    def is_prompt(self) -> bool:
        by_user = self.origin == _HUMAN if self.origin else self.turn_origin == "sdk"
        return by_user and not (self.is_meta or self.is_summary)

    @property
    def opens_exchange(self) -> bool:
        return self.is_prompt or self.is_notification


@attrs.frozen(kw_only=True)
class Assistant:
    """One block of a response. The records of a response share `message.id`."""

    message: Message
    is_error: bool = attrs.field(default=False, alias="isApiErrorMessage")


@attrs.frozen
class TypedMidTurn:
    blocks: list[Block]


@attrs.frozen(kw_only=True)
class StopHooksRan:
    errors: list[object] = attrs.field(factory=list, alias="hookErrors")
    context: list[object] = attrs.field(factory=list, alias="hookAdditionalContext")

    @property
    def may_continue(self) -> bool:
        """Whether a hook may have sent the model back to work."""
        return bool(self.errors or self.context)


@attrs.frozen
class Torn:
    """A line that is half written or damaged."""

    cause: str


Record = User | Assistant | TypedMidTurn | StopHooksRan | Torn


@attrs.frozen(kw_only=True)
class _Kind:
    type: str
    subtype: object = None
    attachment: object = None
    is_sidechain: bool = attrs.field(default=False, alias="isSidechain")


@attrs.frozen(kw_only=True)
class _QueuedCommand:
    prompt: object
    origin: Origin | None = None


def is_bookkeeping(line: bytes) -> bool:
    return _BOOKKEEPING.match(line) is not None


def parse(line: bytes) -> Record | None:
    """Give None for a line that is no part of the user's conversation."""
    try:
        return _structure(sdk.parse_json(line, object))
    except sdk.Unreadable as error:
        return Torn(str(error))


def _structure(data: object) -> Record | None:
    match sdk.structure(data, _Kind):
        case _Kind(is_sidechain=True):
            return None
        case _Kind(type="user"):
            return sdk.structure(data, User)
        case _Kind(type="assistant"):
            return sdk.structure(data, Assistant)
        case _Kind(type="system", subtype="stop_hook_summary"):
            return sdk.structure(data, StopHooksRan)
        case _Kind(type="attachment", attachment={"type": "queued_command"} as attachment):
            queued = sdk.structure(attachment, _QueuedCommand)
            return TypedMidTurn(_blocks(queued.prompt)) if queued.origin == _HUMAN else None
    return None
