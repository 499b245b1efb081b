"""The lines of a transcript that carry the conversation, as typed records.

Where a version writes fields that tell records apart, they decide: people can type any marker.
"""

import enum
import re
from datetime import datetime

import attrs

from memorax import sdk
from memorax_claude import prompts
from memorax_claude.lineage import Lineage

# Most bytes of a transcript are copies of requests and prompts, which the start of the line gives
# away. This only saves time: a line written in another order is parsed and then ignored.
_BOOKKEEPING = re.compile(
    rb'\{"type": ?"(?!(?:user|assistant|attachment|system)")[^"]*"'
    rb'|\{"parentUuid":[^{]*"attachment": ?\{"type": ?"(?!queued_command")[^"]*"'
)
# Quotes inside JSON strings are escaped, so text cannot imitate these.
_USER = re.compile(rb'"(?:type|role)": ?"user"')
_ASSISTANT = re.compile(rb'"(?:type|role)": ?"assistant"')
_TOOL_RESULT = re.compile(rb'"tool_(?:use_id|result)"')
_LINK = re.compile(rb'"(?:uuid|parentUuid)": ?(?:"[\w-]*"|null)')
_UNSTATED = "unstated"
_BLOCK_TYPES = ("text", "tool_use", "tool_result")
_PLACEHOLDERS = {"image": "[Image]", "document": "[Document]"}


@attrs.frozen(kw_only=True)
class Block:
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: object = None
    tool_use_id: str = ""
    content: object = None
    is_error: bool | None = None


def blocks_of(content: object) -> list[Block]:
    if isinstance(content, str):
        return [Block(type="text", text=content)]
    return list(map(_block, sdk.structure(content or [], list[object])))


def _block(native: object) -> Block:
    match native:
        case {"type": str(kind)}:
            # In a type that is not known, a field of the same name may hold anything.
            return sdk.structure(native, Block) if kind in _BLOCK_TYPES else Block(type=kind)
    return Block()


def texts(blocks: list[Block]) -> list[str]:
    return [block.text for block in blocks if block.type == "text" and block.text.strip()]


def own_words(blocks: list[Block]) -> list[str]:
    return list(filter(None, map(prompts.without_context, texts(blocks))))


@attrs.frozen(kw_only=True)
class Message:
    content: object = None
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    blocks: list[Block] = attrs.field(init=False)

    @blocks.default
    def _from_content(self) -> list[Block]:
        return blocks_of(self.content)


@attrs.frozen(kw_only=True)
class Origin:
    kind: str = ""


class Role(enum.Enum):
    """What a record of the type `user` is."""

    PROMPT = enum.auto()
    REPORT = enum.auto()
    """Of a background task or a teammate. The answer to it continues a turn."""
    ASIDE = enum.auto()
    """Nobody's request, such as `!command` or a schedule. The answer to it is no turn."""
    NOTE = enum.auto()
    """Part of what is under way: a tool result, a summary, a hook's feedback or an interrupt."""


def _role_of(origin: Origin | None) -> Role | None:
    """An origin that is not known proves nothing either way."""
    roles = {"human": Role.PROMPT, "task-notification": Role.REPORT}
    return roles.get(origin.kind) if origin else None


@attrs.frozen(kw_only=True)
class User:
    uuid: str
    parent: str | None = attrs.field(default=_UNSTATED, alias="parentUuid")
    timestamp: datetime
    message: Message
    origin: Origin | None = None
    entrypoint: str | None = None
    prompt_id: str | None = attrs.field(default=None, alias="promptId")
    """A fork writes its first new prompt's id into every record that it copies."""
    turn_prompt_id: str | None = attrs.field(default=None, alias="turnPromptId")
    """Only on the record that began a turn, and on its summary. A fork keeps it."""
    prompt_source: str | None = attrs.field(default=None, alias="promptSource")
    is_meta: bool | None = attrs.field(default=None, alias="isMeta")
    is_summary: bool | None = attrs.field(default=None, alias="isCompactSummary")
    interrupted: str | None = attrs.field(default=None, alias="interruptedMessageId")
    details: object = attrs.field(default=None, alias="toolUseResult")
    holds_own_words: bool | None = attrs.field(default=None, alias="holdsPersonsWords")

    @property
    def results(self) -> list[Block]:
        return [block for block in self.message.blocks if block.type == "tool_result"]

    @property
    def words(self) -> list[str]:
        words = own_words(self.message.blocks)
        if not _role_of(self.origin):
            words = [text for text in words if not prompts.is_interrupt(text)]
        return words if self.prompt_source == "typed" else list(map(prompts.as_typed, words))

    @property
    def placeholders(self) -> list[str]:
        """What stands for a prompt that has only attachments."""
        return [_PLACEHOLDERS[b.type] for b in self.message.blocks if b.type in _PLACEHOLDERS]

    @property
    def expects_stop_reasons(self) -> bool:
        """Whether this prompt is of a version that gives one to every complete response."""
        return bool(self.origin or self.turn_prompt_id)

    @property
    def is_interrupt(self) -> bool:
        return bool(self.interrupted) or any(map(prompts.is_interrupt, texts(self.message.blocks)))

    @property
    def is_built_in(self) -> bool:
        """Whether it is a command such as `/model`, which the model does not answer."""
        return "".join(texts(self.message.blocks)).startswith("<command-name>")

    @property
    def states_parent(self) -> bool:
        return self.parent != _UNSTATED

    @property
    def hook_id(self) -> str | None:
        """The id by which hooks name what this record opens."""
        return self.turn_prompt_id or self.prompt_id

    @property
    def role(self) -> Role:
        if self.is_summary or self.interrupted or self.results:
            return Role.NOTE
        role = _role_of(self.origin)
        text = "".join(self.words[:1])
        if role is Role.REPORT or (not role and prompts.is_report(text)):
            return Role.REPORT
        if self.is_meta:
            return Role.NOTE
        if role:
            return role
        if self.prompt_source == "system" or prompts.is_aside(text):
            return Role.ASIDE
        is_only_context = not (text or self.placeholders) and texts(self.message.blocks)
        return Role.NOTE if is_only_context or prompts.is_note(text) else Role.PROMPT


@attrs.frozen(kw_only=True)
class Assistant:
    """One block of a response. The records of a response share `message.id`."""

    uuid: str | None = None
    message: Message
    is_error: bool | None = attrs.field(default=None, alias="isApiErrorMessage")
    is_aborted: bool | None = attrs.field(default=None, alias="isAbortedMidStream")


@attrs.frozen
class TypedMidTurn:
    words: list[str]


@attrs.frozen(kw_only=True)
class StopHooksRan:
    errors: object = attrs.field(default=None, alias="hookErrors")
    context: object = attrs.field(default=None, alias="hookAdditionalContext")

    @property
    def may_continue(self) -> bool:
        """Whether a hook may have sent the model back to work."""
        return bool(self.errors or self.context)


@attrs.frozen
class TurnTimed:
    """The client noted how long a turn took, which it does once the turn is complete."""


@attrs.frozen
class Torn:
    """A line that is half written or damaged, and what its remains tell."""

    was_prompt: bool
    was_response: bool


Record = User | Assistant | TypedMidTurn | StopHooksRan | TurnTimed | Torn


@attrs.frozen(kw_only=True)
class _Kind:
    type: object = None
    uuid: object = None
    parent: object = attrs.field(default=_UNSTATED, alias="parentUuid")
    compacted: object = attrs.field(default=None, alias="logicalParentUuid")
    is_summary: object = attrs.field(default=None, alias="isCompactSummary")
    subtype: object = None
    attachment: object = None
    is_sidechain: object = attrs.field(default=False, alias="isSidechain")


@attrs.frozen(kw_only=True)
class _QueuedCommand:
    prompt: object = None
    origin: Origin | None = None
    mode: str | None = attrs.field(default=None, alias="commandMode")
    is_meta: bool | None = attrs.field(default=None, alias="isMeta")

    @property
    def words(self) -> list[str]:
        words = own_words(blocks_of(self.prompt))
        if role := _role_of(self.origin):
            return words if role is Role.PROMPT else []
        is_typed = self.mode in (None, "prompt") and not self.is_meta
        return words if is_typed and not any(map(prompts.is_report, words)) else []


def slimmed(line: bytes) -> bytes:
    """Of a line of bookkeeping, keep only its place among the others."""
    if not _BOOKKEEPING.match(line):
        return line
    links = (_LINK.match(line, max(line.rfind(key), 0)) for key in (b'"parentUuid"', b'"uuid"'))
    return b"{%s}" % b",".join(link[0] for link in links if link)


def is_landmark(line: bytes) -> bool:
    """Whether it may hold a prompt, a report or words typed mid-turn."""
    return not _BOOKKEEPING.match(line) and (_may_open(line) or b'"queued_command"' in line)


def may_end_turn(line: bytes) -> bool:
    if _BOOKKEEPING.match(line) or not line.rstrip().endswith(b"}"):
        return False
    return _ASSISTANT.search(line) is not None or b'"[Request interrupted by user' in line


def _may_open(line: bytes) -> bool:
    return _USER.search(line) is not None and _TOOL_RESULT.search(line) is None


@attrs.define
class Parser:
    """Reads the lines of one transcript, oldest first."""

    lineage: Lineage = attrs.field(factory=Lineage, init=False)
    _seen: set[str] = attrs.field(factory=set, init=False)

    def __call__(self, line: bytes) -> Record | None:
        """Give None for a line that is no part of the user's conversation."""
        if (line := slimmed(line)) == b"{}":
            return None
        try:
            data = sdk.parse_json(line, object)
            kind = sdk.structure(data, _Kind)
            if self._is_repeated(kind):
                return None
            self._link(kind)
            return _structure(kind, data)
        except sdk.Unreadable:
            return Torn(_may_open(line), _ASSISTANT.search(line) is not None)

    def _link(self, kind: _Kind) -> None:
        parent = kind.parent or kind.compacted
        if isinstance(kind.uuid, str) and isinstance(parent, str | None) and parent != _UNSTATED:
            self.lineage.parents[kind.uuid] = parent
            if kind.is_summary:
                self.lineage.summaries.add(kind.uuid)

    def _is_repeated(self, kind: _Kind) -> bool:
        """A resume may write earlier lines again."""
        if not isinstance(kind.uuid, str):
            return False
        is_repeated = kind.uuid in self._seen
        self._seen.add(kind.uuid)
        return is_repeated


def _structure(kind: _Kind, data: object) -> Record | None:
    match kind:
        case _Kind(is_sidechain=True):
            return None
        case _Kind(type="user"):
            return sdk.structure(data, User)
        case _Kind(type="assistant"):
            return sdk.structure(data, Assistant)
        case _Kind(type="system", subtype="stop_hook_summary"):
            return sdk.structure(data, StopHooksRan)
        case _Kind(type="system", subtype="turn_duration"):
            return TurnTimed()
        case _Kind(type="attachment", attachment={"type": "queued_command"} as attachment):
            return TypedMidTurn(sdk.structure(attachment, _QueuedCommand).words)
    return None
