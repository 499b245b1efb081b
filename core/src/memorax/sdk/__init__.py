"""The public Python API of MemoraX: all that a plugin may import from it.

`memorax.sdk.hookspecs` documents the hooks.
"""

from memorax.sdk.edits import Edit, ManagedFile, MarkedBlock
from memorax.sdk.hookspecs import hookimpl
from memorax.sdk.json_edits import CommandHooks
from memorax.sdk.native import (
    Unreadable,
    command_hook_reply,
    digest,
    lines_backward,
    lines_forward,
    parse_json,
    read_settings,
    structure,
)
from memorax.sdk.values import (
    SDK_VERSION,
    Authority,
    Client,
    ContextCleared,
    Damaged,
    Event,
    Finding,
    HookRuntime,
    NotYet,
    PastSession,
    PromptSubmitted,
    Reply,
    Samples,
    SessionStarted,
    Skipped,
    SkipReason,
    Turn,
    TurnEnded,
    TurnsDelivered,
    Workspace,
)

__all__ = [
    "SDK_VERSION",
    "Authority",
    "Client",
    "CommandHooks",
    "ContextCleared",
    "Damaged",
    "Edit",
    "Event",
    "Finding",
    "HookRuntime",
    "ManagedFile",
    "MarkedBlock",
    "NotYet",
    "PastSession",
    "PromptSubmitted",
    "Reply",
    "Samples",
    "SessionStarted",
    "SkipReason",
    "Skipped",
    "Turn",
    "TurnEnded",
    "TurnsDelivered",
    "Unreadable",
    "Workspace",
    "command_hook_reply",
    "digest",
    "hookimpl",
    "lines_backward",
    "lines_forward",
    "parse_json",
    "read_settings",
    "structure",
]
