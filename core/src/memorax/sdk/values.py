"""The values that pass between the core and a plugin. All are frozen and keyword-only."""

import enum
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import attrs
from attrs import validators

SDK_VERSION = 2
"""Grows when hooks or values are added. Plugins written for an earlier one keep working."""
_OUTPUT_END = 2500


class Authority(enum.StrEnum):
    """Which record of a client has the last word on the text of a turn."""

    TRANSCRIPT = "transcript"
    """A file that the client writes. Text in a hook's payload is never stored."""
    DELIVERED = "delivered"
    """The client's own messages, read through its API and sent in the payload."""
    HOOK_PAIR = "hook_pair"
    """The prompt hook and the stop hook together, for a client that keeps nothing readable."""
    NONE = "none"
    """No turn is captured. The client has no hooks, and gets only the MCP server."""


@attrs.frozen(kw_only=True)
class Client:
    """A coding agent that a plugin connects to MemoraX."""

    id: str = attrs.field(validator=validators.matches_re(r"[a-z][a-z0-9-]{0,31}"))
    name: str
    authority: Authority
    config_home: Path
    installed: bool
    """Whether the client seems to be on this machine."""
    sdk_version: int = 1
    """The `SDK_VERSION` that the plugin was written for, as a literal number."""
    reader: int = 1
    """Raise it when the plugin finds turns that it used to miss. Users are then offered them."""
    in_parts: bool = False
    """Under `Authority.HOOK_PAIR`: its stop hook holds no answer, so the core gathers each turn
    from `TurnProgressed`."""
    resume: tuple[str, ...] = ()
    """The words of the command that resumes a session, with `{session}` for its id. The core
    quotes them and shows them to the user; it never runs them."""


def _ends(output: str) -> str:
    if len(output) <= 2 * _OUTPUT_END + 1:
        return output
    return f"{output[:_OUTPUT_END]}\n{output[-_OUTPUT_END:]}"


@attrs.frozen(kw_only=True)
class ShellRun:
    """A shell command that the agent ran to its end. A refused or interrupted one is none."""

    command: str
    output: str = attrs.field(default="", converter=_ends)
    """What it printed on both streams, without the client's own wording. Only its ends are read,
    and at most one line of an error is ever stored."""
    exit_code: int | None = None
    """None if the client does not tell."""


@attrs.frozen(kw_only=True)
class FileEdit:
    path: str


@attrs.frozen(kw_only=True)
class Turn:
    """A request and what came of it, as the client's own record proves it."""

    id: str = attrs.field(validator=validators.min_len(1))
    """Unique among all sessions of the client. Hook, import and a fork's copy give the same."""
    user: str
    """The user's own words. Those typed mid-turn follow after a blank line, as do `answer_to` a
    question and `refusal_of` a tool or plan."""
    assistant: str
    """The final answer that the user saw. If the agent was sent back to work, its next answer
    follows after a blank line."""
    at: datetime = attrs.field()
    """When the turn took place, with a time zone. Memories are ordered by it."""
    files: tuple[str, ...] = ()
    """The files that the turn edited: absolute, or relative to the session's folder."""
    unfinished: bool = False
    """It was interrupted, failed or never got its answer. `assistant` is then not kept."""
    plans: tuple[str, ...] = ()
    """The agent's plans that the user approved. Each is stored once, whichever turns carry it."""
    undoes: tuple[str, ...] = ()
    """The ids of the turns that the user rewound before this one."""
    headless: bool = False
    """A script ran the client, with nobody in front of it."""
    copied: bool = False
    """The client copied it from another client's record. It gives way to the original."""
    steps: tuple[ShellRun | FileEdit, ...] = attrs.field(default=(), repr=False)
    """The commands and edits, in order. Lessons are learned from them; they are not stored."""
    reads: tuple[str, ...] = attrs.field(default=(), repr=False, eq=False)
    """The files and folders that tools read or searched. Only project rules look at them."""

    @at.validator
    def _has_time_zone(self, _: object, at: datetime) -> None:
        if at.tzinfo is None:
            raise ValueError("Turn.at needs a time zone")


class SkipReason(enum.StrEnum):
    """Why a payload or a turn leaves no memory."""

    IRRELEVANT = "irrelevant"
    """An event that MemoraX has no use for, or another client's payload."""
    MISSING_IDENTITY = "missing_identity"
    SUBAGENT = "subagent"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    ROLLED_BACK = "rolled_back"
    NO_PROMPT = "no_prompt"
    NO_ANSWER = "no_answer"
    NO_RECORD = "no_record"
    AMBIGUOUS = "ambiguous"
    DAMAGED = "damaged"
    """A line of the record that cannot be read."""


@attrs.frozen
class Skipped:
    """Something that must not be stored. `memorax trace` shows the reason."""

    reason: SkipReason


@attrs.frozen
class NotYet:
    """The record may still be written. The core asks again, for about ten seconds."""


@attrs.frozen(kw_only=True)
class _SessionEvent:
    session: str = attrs.field(validator=validators.min_len(1))
    cwd: Path | None
    """The session's folder, if the payload tells. The first one given decides the scope."""
    at: datetime = attrs.field(factory=lambda: datetime.now(UTC))
    """When the hook ran. A plugin may set it from the payload."""
    hook: str = ""
    """The client's name for the hook, if it passes text on to the model. It comes back as
    `Reply.hook`. Without it, only a prompt gets a reply."""


@attrs.frozen(kw_only=True)
class SessionStarted(_SessionEvent):
    """A session began or was resumed."""


@attrs.frozen(kw_only=True)
class SessionEnded(_SessionEvent):
    """The user left the session, so a turn that is still open will not finish."""


@attrs.frozen(kw_only=True)
class ContextCleared(_SessionEvent):
    """The model no longer sees the session's earlier messages, as after a compaction."""


@attrs.frozen(kw_only=True)
class PromptSubmitted(_SessionEvent):
    """The user sent a prompt. The core recalls for it."""

    prompt: str
    """Kept for `memorax_materialize`, redacted, only under `Authority.HOOK_PAIR`."""
    clue: str = ""
    """What `memorax_materialize` will need, such as an offset or a digest. It is written to disk
    unredacted, so it must hold no text of the conversation."""
    turn: str = ""
    """Names the turn that this prompt begins or joins. If no `TurnEnded` follows, the core makes
    one up from this, `record` and `clue`, and marks it `abandoned`."""
    record: Path | None = None


@attrs.frozen(kw_only=True)
class TurnEnded(_SessionEvent):
    """A turn may have finished. The core queues this and then calls `memorax_materialize`."""

    turn: str = ""
    """The client's name for the turn, if it has one."""
    record: Path | None = None
    """The transcript, under `Authority.TRANSCRIPT`."""
    answer: str = ""
    """Kept for `memorax_materialize`, redacted, only under `Authority.HOOK_PAIR`."""
    clue: str = ""
    """As `PromptSubmitted.clue`."""
    revises: bool = False
    """The agent went on after an earlier end of this turn. Under `Authority.HOOK_PAIR`, only such
    an end is given a prompt that has its answer already. From SDK version 2 on, the core then adds
    the new answer to the stored one."""
    abandoned: bool = False
    """No answer was announced: the turn failed, was interrupted, or the session went on without
    it. Give what the record holds now, as an unfinished turn unless it proves an answer."""
    files: tuple[str, ...] = ()
    steps: tuple[ShellRun | FileEdit, ...] = attrs.field(default=(), repr=False)
    """For a client `in_parts`, the core fills in these two and `answer`."""


@attrs.frozen(kw_only=True)
class TurnProgressed(_SessionEvent):
    """The agent said or did something, in a client `in_parts`. It is kept redacted for the end.

    The answer is the last thing said, unless work followed it. One that comes just after the end
    has the turn materialized again.
    """

    turn: str = ""
    """Like `TurnEnded.turn`, it means the latest prompt's unless it names the one before."""
    answer: str = ""
    files: tuple[str, ...] = ()
    """Those that it edited."""
    steps: tuple[ShellRun | FileEdit, ...] = attrs.field(default=(), repr=False)


@attrs.frozen(kw_only=True)
class TurnsDelivered(_SessionEvent):
    """Proven turns that came in the payload, under `Authority.DELIVERED`. Repeats do no harm."""

    turns: tuple[Turn, ...]


@attrs.frozen(kw_only=True)
class _AgentEvent(_SessionEvent):
    agent: str = ""
    """The subagent's id, if it happened in one. `session` is then the parent's."""


@attrs.frozen(kw_only=True)
class CommandRan(_AgentEvent):
    """A shell command ended. If it failed in a known way, the core says what worked."""

    run: ShellRun
    files: tuple[str, ...] = ()
    """Those that it read, for a client that reads files with commands."""


@attrs.frozen(kw_only=True)
class FilesUsed(_AgentEvent):
    """The agent read or edited files. The core tells decisions and warnings about them."""

    files: tuple[str, ...]
    """Absolute, or relative to `cwd`."""


@attrs.frozen(kw_only=True)
class SubagentStarted(_AgentEvent):
    """The core tells it preferences and lessons."""


Event = (
    SessionStarted
    | SessionEnded
    | ContextCleared
    | PromptSubmitted
    | TurnProgressed
    | TurnEnded
    | TurnsDelivered
)
Moment = CommandRan | FilesUsed | SubagentStarted
"""Answered at once or not at all, and never written to disk."""


@attrs.frozen(kw_only=True)
class Reply:
    """What the core has to say. At least one of the two texts is not empty."""

    context: str
    """For the model: under 9,000 bytes of UTF-8, to be passed on unchanged."""
    notice: str
    """One line for the user, where the client can show one."""
    hook: str = ""
    """That of the event which is answered."""


@attrs.frozen(kw_only=True)
class Workspace:
    """What a session's folder stands for."""

    folder: Path
    projectless: bool = False
    """A folder that the client made for a chat without a project. A repository overrules this."""


@attrs.frozen(kw_only=True)
class PastSession:
    """A session in the client's history, known without reading its turns."""

    id: str = attrs.field(validator=validators.min_len(1))
    cwd: Path | None
    record: Path
    updated_at: datetime
    remote: str = ""
    """The URL of its repository, if the record tells. It decides the scope once `cwd` is gone."""
    version: str = ""
    """Of the client that wrote the record."""


@attrs.frozen(kw_only=True)
class Damaged:
    """A record in the client's history that cannot be read."""

    record: Path
    cause: str


@attrs.frozen(kw_only=True)
class HookRuntime:
    """How a client's hooks reach MemoraX. All of it stays the same across updates."""

    argv: tuple[str, ...]
    """Takes the native payload on stdin, prints the native reply and always exits 0."""
    shell_command: str
    """`argv` as one shell line that stays silent if MemoraX is gone."""
    marker: str
    """Occurs in `argv` and `shell_command`, and so tells our entries from other tools'."""
    folder: Path
    """A folder in the MemoraX home for files that this client has to load."""
    mcp_argv: tuple[str, ...]
    """Starts the MCP server on stdio. It holds `marker` too, and needs no environment."""
    skill: Mapping[str, str]
    """The text of each file of the Skill, by relative path. See `skill_files`."""

    @property
    def powershell_command(self) -> str:
        """Like `shell_command`, for a client that is known to use PowerShell."""
        quoted = " ".join("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in self.argv)
        return f"try {{ & {quoted} 2>$null }} catch {{}}; exit 0"


@attrs.frozen(kw_only=True)
class ToolCall:
    """What the MCP server knows of where a call comes from."""

    environment: Mapping[str, str]
    meta: Mapping[str, object]
    """The request's `_meta`."""


@attrs.frozen(kw_only=True)
class Finding:
    """Something that keeps a client from working with MemoraX, and the way out."""

    problem: str
    hint: str
    until_verified: bool = False
    """A doubt that the plugin cannot check. It is dropped once a hook of the client has run."""


@attrs.frozen(kw_only=True)
class Samples:
    """Recorded sessions on which `memorax-contracts` checks a plugin."""

    folder: Path
    """Holds one folder per session."""
    not_applicable: dict[str, str] = attrs.field(factory=dict)
    """For each situation that cannot occur with this client, the reason. The key "history"
    excuses a client that keeps no readable record."""
