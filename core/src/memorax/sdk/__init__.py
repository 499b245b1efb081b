"""The public Python API of MemoraX: all that a plugin may import from it.

`memorax.sdk.hookspecs` documents the hooks.
"""

import importlib
from typing import TYPE_CHECKING

from memorax.sdk.edits import Edit, ManagedFile, MarkedBlock, skill_files
from memorax.sdk.extensions import (
    Command,
    Document,
    Found,
    Job,
    Landmark,
    Notice,
    Offer,
    Opening,
    Page,
    PageRequest,
    Project,
    Prompt,
    Runner,
    StoredMemory,
    Tool,
)
from memorax.sdk.git import GitFailed, run_git
from memorax.sdk.hookspecs import hookimpl
from memorax.sdk.json_edits import CommandHooks, FlatHooks, JsonEntry, JsonListItem
from memorax.sdk.native import (
    Unreadable,
    answer_to,
    command_hook_reply,
    digest,
    lines_backward,
    lines_forward,
    parse_json,
    read_settings,
    refusal_of,
    shaped,
    structure,
)
from memorax.sdk.values import (
    SDK_VERSION,
    Authority,
    Client,
    CommandRan,
    ContextCleared,
    Damaged,
    Event,
    FileEdit,
    FilesUsed,
    Finding,
    HookRuntime,
    Moment,
    NotYet,
    PastSession,
    PromptSubmitted,
    Reply,
    Samples,
    SessionEnded,
    SessionStarted,
    ShellRun,
    Skipped,
    SkipReason,
    SubagentStarted,
    ToolCall,
    Turn,
    TurnEnded,
    TurnProgressed,
    TurnsDelivered,
    Workspace,
)
from memorax.settings.errors import Refusal
from memorax.settings.files import write_file
from memorax.text.bm25 import KeywordIndex
from memorax.text.display import counted, json_option, plain, quoted
from memorax.text.standard_input import text_argument

if TYPE_CHECKING:
    from memorax.api.change_feed import Change, Changes, Received
    from memorax.api.client import Connection
    from memorax.api.curation import Judgement, Stale
    from memorax.api.host import AllOf
    from memorax.api.memories import (
        Added,
        Affected,
        Changed,
        Linked,
        Listed,
        Summary,
        Why,
        WriteRequest,
        Written,
    )
    from memorax.api.records import Link, LinkKind, Record, Source, Status
    from memorax.api.scopes import Activity, Scope, SessionList, SessionOutline
    from memorax.api.search import Concern, Definition, LessonSummary, Recalled, Result
    from memorax.api.trace import TraceEvent
    from memorax.sdk.hosts import HomeHost, Host

__all__ = [
    "SDK_VERSION",
    "Activity",
    "Added",
    "Affected",
    "AllOf",
    "Authority",
    "Change",
    "Changed",
    "Changes",
    "Client",
    "Command",
    "CommandHooks",
    "CommandRan",
    "Concern",
    "Connection",
    "ContextCleared",
    "Damaged",
    "Definition",
    "Document",
    "Edit",
    "Event",
    "FileEdit",
    "FilesUsed",
    "Finding",
    "FlatHooks",
    "Found",
    "GitFailed",
    "HomeHost",
    "HookRuntime",
    "Host",
    "Job",
    "JsonEntry",
    "JsonListItem",
    "Judgement",
    "KeywordIndex",
    "Landmark",
    "LessonSummary",
    "Link",
    "LinkKind",
    "Linked",
    "Listed",
    "ManagedFile",
    "MarkedBlock",
    "Moment",
    "NotYet",
    "Notice",
    "Offer",
    "Opening",
    "Page",
    "PageRequest",
    "PastSession",
    "Project",
    "Prompt",
    "PromptSubmitted",
    "Recalled",
    "Received",
    "Record",
    "Refusal",
    "Reply",
    "Result",
    "Runner",
    "Samples",
    "Scope",
    "SessionEnded",
    "SessionList",
    "SessionOutline",
    "SessionStarted",
    "ShellRun",
    "SkipReason",
    "Skipped",
    "Source",
    "Stale",
    "Status",
    "StoredMemory",
    "SubagentStarted",
    "Summary",
    "Tool",
    "ToolCall",
    "TraceEvent",
    "Turn",
    "TurnEnded",
    "TurnProgressed",
    "TurnsDelivered",
    "Unreadable",
    "Why",
    "Workspace",
    "WriteRequest",
    "Written",
    "answer_to",
    "command_hook_reply",
    "counted",
    "digest",
    "hookimpl",
    "json_option",
    "lines_backward",
    "lines_forward",
    "parse_json",
    "plain",
    "quoted",
    "read_settings",
    "refusal_of",
    "run_git",
    "shaped",
    "skill_files",
    "structure",
    "text_argument",
    "write_file",
]


_LATE = (
    "api.records",
    "api.trace",
    "api.memories",
    "api.search",
    "api.curation",
    "api.scopes",
    "api.change_feed",
    "api.host",
    "api.client",
    "sdk.hosts",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load the typed client's names at first use: a hook that loads a plugin needs none."""
        if name in __all__:
            for module in _LATE:
                if name in (members := vars(importlib.import_module(f"memorax.{module}"))):
                    return globals().setdefault(name, members[name])
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
