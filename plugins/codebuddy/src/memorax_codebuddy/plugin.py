"""The hooks that connect CodeBuddy Code, and WorkBuddy which bundles it, to MemoraX."""

from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_codebuddy import capture, clients, history, payloads, settings, workspaces


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    return clients.codebuddy(), clients.workbuddy()


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(
        folder=Path(__file__).with_name("samples"),
        not_applicable={"headless": "Neither a payload nor a transcript tells a headless run."},
    )


@sdk.hookimpl
def memorax_decode(payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(payload)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return sdk.command_hook_reply(reply)


@sdk.hookimpl
def memorax_materialize(
    event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None
) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    return capture.materialize(event, prompt)


@sdk.hookimpl
def memorax_sessions(
    client: sdk.Client, record: Path | None
) -> Iterable[sdk.PastSession | sdk.Damaged]:
    if record:
        return history.sessions_in(record)
    return () if clients.lacks_own_root(client) else history.all_sessions(client.config_home)


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterable[sdk.Turn | sdk.Skipped]:
    return history.turns_in(session)


@sdk.hookimpl
def memorax_recognize_scope(client: sdk.Client, folder: Path) -> sdk.Workspace | None:
    if client.id == clients.WORKBUDDY and workspaces.is_chat_folder(folder, client.config_home):
        return sdk.Workspace(folder=folder, projectless=True)
    return None


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    yield from (client.config_home / "CODEBUDDY.md", client.config_home / "rules")
    yield from (folder / ".codebuddy/CODEBUDDY.md", folder / ".codebuddy/rules")
    names = ("CODEBUDDY.md", "CODEBUDDY.local.md")
    yield from (each / name for each in (folder, *folder.parents) for name in names)


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    return settings.edits(client, runtime)


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterable[sdk.Finding]:
    return settings.findings(client)
