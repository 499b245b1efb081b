"""The hooks that a plugin may implement. This file is their manual.

A plugin is a module named by an entry point in the group `memorax`. The core calls a hook that
takes `client` only on the plugin that declared that client, and an implementation may leave out
the arguments that it does not need. A plugin that raises is reported and harms no other.
Plugins keep no files and no state: any call may run in a new process.
"""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

from memorax.sdk.edits import Edit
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
    Prompt,
    Runner,
    Tool,
)
from memorax.sdk.values import (
    Client,
    Damaged,
    Event,
    Finding,
    HookRuntime,
    Moment,
    NotYet,
    PastSession,
    PromptSubmitted,
    Reply,
    Samples,
    Skipped,
    ToolCall,
    Turn,
    TurnEnded,
    Workspace,
)

if TYPE_CHECKING:
    from memorax.sdk.hosts import HomeHost, Host

hookspec = pluggy.HookspecMarker("memorax")
hookimpl = pluggy.HookimplMarker("memorax")


# Identity


@hookspec(firstresult=True)
def memorax_clients() -> Iterable[Client]:
    """Declare the clients that this plugin serves, whether they are installed or not."""


@hookspec(firstresult=True)
def memorax_samples(client: Client) -> Samples:
    """Point to the recorded sessions that the contract tests replay."""


# Native materialization


@hookspec(firstresult=True)
def memorax_decode(client: Client, payload: bytes) -> Event | Moment | Skipped:
    """Say what a native hook payload means.

    The client waits for this, so read at most the very end of a transcript. Return `Skipped` for a
    payload that names no session, or is about a subagent's turn; raise `Unreadable` for one that
    is malformed.
    """


@hookspec(firstresult=True)
def memorax_reply(client: Client, reply: Reply) -> str:
    """Give what the prompt hook must print for the model to receive `reply.context`.

    When the core has nothing to say, and for all other events, the hook prints nothing.
    """


@hookspec(firstresult=True)
def memorax_materialize(
    client: Client, event: TurnEnded, prompt: PromptSubmitted | None
) -> Turn | tuple[Turn, ...] | NotYet | Skipped:
    """Read the turn from the client's own record.

    `prompt` is the session's latest before `event`, if there was one. Return `NotYet` while the
    record may still be written, an unfinished turn unless it proves this exact turn's answer, and
    `Skipped` if nobody asked for it. A turn with the id of an earlier one replaces it; in a tuple,
    the earlier turns that this one changes come first, and count only if they are stored already.
    The record may have grown since the event; even so, the cost should follow the size of the
    turn (see `lines_backward`).
    Runs in a worker thread, so it may block on files.
    """


@hookspec(firstresult=True)
def memorax_sessions(client: Client, record: Path | None) -> Iterable[PastSession | Damaged]:
    """List the user's sessions in one native record or, given none, in the whole history.

    Read as little as tells id and folder, and leave out subagents' sessions.
    Do not implement this for a client that keeps nothing readable.
    """


@hookspec(firstresult=True)
def memorax_history(client: Client, session: PastSession) -> Iterable[Turn | Skipped]:
    """Give the turns of a past session, oldest first, equal to those that hooks gave.

    Give a `Skipped` for each turn that is left out and each damaged line: the import counts them.
    Raise `Unreadable` only if nothing of the record can be read.
    """


# Scope recognition


@hookspec(firstresult=True)
def memorax_recognize_scope(client: Client, folder: Path) -> Workspace | None:
    """Say what a session's folder stands for, or return None if it is what it seems.

    `folder` is a real path, and may be gone. Write nothing: the core resolves and pins the scope.
    """


@hookspec(firstresult=True)
def memorax_identify_session(client: Client, call: ToolCall) -> str | None:
    """Name the session behind an MCP call, if the client tells. Its pinned scope is then used.

    Otherwise the folder in which the client started the MCP server decides.
    """


@hookspec(firstresult=True)
def memorax_instructions(client: Client, folder: Path) -> Iterable[Path]:
    """Give the files that the client loads by itself for a session in `folder`.

    They need not exist. A folder stands for the Markdown files below it. Setup offers to import
    them, and this client is not told what came from them. A prompt waits for this.
    """


# Lifecycle participation


@hookspec(firstresult=True)
def memorax_integration(client: Client, runtime: HookRuntime) -> Iterable[Edit]:
    """Describe the edits that connect the client. Change nothing here.

    The core shows them, asks the user, applies them in order and undoes them in reverse.
    """


@hookspec(firstresult=True)
def memorax_diagnose(client: Client) -> Iterable[Finding]:
    """Name what would keep the hooks from running even with every edit applied."""


@hookspec(firstresult=True)
def memorax_runner(client: Client, job: Job) -> Runner:
    """Give the headless command for a job: with the least permission that works, and no history.

    Do not implement this for a client without a headless mode.
    """


# Extension. These hooks concern no client, and are called on every plugin that has them.


@hookspec(firstresult=True)
def memorax_settings() -> type:
    """Give an attrs class whose fields, all with defaults, are `extensions.<plugin>.<field>`."""


@hookspec(firstresult=True)
def memorax_commands() -> Iterable[Command]:
    """Add commands to `memorax`. The core's own names cannot be taken."""


@hookspec(firstresult=True)
def memorax_tools() -> Iterable[Tool]:
    """Add tools to the MCP server. They run where project rules allow recall.

    A tool runs in a thread of the backend, so take the folder from `host.project`.
    """


@hookspec(firstresult=True)
def memorax_brief(host: Host, opening: Opening) -> Iterable[Offer]:
    """Offer text for a context that begins: a session's, after a compaction, or a subagent's.

    Where the client takes no text then, this is asked at the first prompt. Keep it short, and
    offer nothing if there is nothing to say. The time limit is that of `memorax_context`.
    """


@hookspec(firstresult=True)
def memorax_context(host: Host, prompt: Prompt) -> Iterable[Offer | Notice]:
    """Offer text for a prompt, where project rules allow recall.

    Every prompt waits for this, in a worker thread. After 0.4 s it goes on without you.
    """


@hookspec(firstresult=True)
def memorax_remember(host: Host, text: str) -> None:
    """Keep what the user typed after `remember:`, already redacted. It may be delivered twice."""


@hookspec(firstresult=True)
def memorax_documents(host: Host) -> Iterable[Document]:
    """Give the project's files that search should find. Every search waits for this."""


@hookspec(firstresult=True)
def memorax_reconcile(host: Host, changed: Sequence[str]) -> Iterable[str]:
    """Bring a work tree's files and the store in step, through `all_of` and `keep` alone.

    Searches, lists, exports, backups and `forget` wait for this, and it runs in every known work
    tree as the backend starts. It runs again with the ids of the preferences and procedures that
    `changed`: name the files that you leave holding one of them, for an erasure's list of copies.
    """


@hookspec(firstresult=True)
def memorax_search(host: Host, query: str, limit: int) -> Iterable[Found]:
    """Add results from elsewhere to a search without filters. It waits 8 s; recall never asks.

    Not called in a project that is confined or off. `clean` the query before it leaves.
    """


@hookspec(firstresult=True)
def memorax_definitions(host: Host, names: Sequence[str]) -> Mapping[str, Sequence[str]] | None:
    """Give the files that now define each of these names, or None if you cannot tell.

    With this a memory is anchored to symbols: it follows one that moves, and is stale once one is
    gone. Runs in a worker thread, as a memory is made and when its files have changed.
    """


@hookspec(firstresult=True)
def memorax_landmarks(host: Host) -> Iterable[Landmark]:
    """Name the few places where a newcomer should start to read the code, the best first.

    `Host.landmarks` asks, as `repo-memory build` does. No prompt waits for this.
    """


@hookspec(firstresult=True)
def memorax_background(host: HomeHost) -> float | None:
    """Do one pass of background work, and give the seconds until the next, if one is due.

    Runs in a thread of its own in the backend: at its start, after any memory has changed, and on
    `wake`. It may be killed at any point. After an exception it runs again, later each time.
    """


@hookspec(firstresult=True)
def memorax_page(host: HomeHost, request: PageRequest) -> Page | None:
    """Answer a browser that has signed in, or give None for "not found". Runs in a thread.

    A `Refusal` is sent as status 400 with `{"error", "hint"}`.
    """


@hookspec(firstresult=True)
def memorax_check(host: HomeHost) -> Iterable[Finding]:
    """Name what is wrong with the plugin's own state, for `memorax doctor`."""
