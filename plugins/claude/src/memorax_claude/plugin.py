"""The hooks that connect Claude Code to MemoraX."""

from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_claude import capture, headless, history, instructions, mcp, payloads, settings


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    yield sdk.Client(
        id="claude",
        name="Claude Code",
        authority=sdk.Authority.TRANSCRIPT,
        config_home=settings.config_home(),
        installed=settings.is_installed(),
        sdk_version=2,
        resume=("claude", "--resume", "{session}"),
        reader=2,
    )


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(folder=Path(__file__).with_name("samples"))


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
    return history.sessions_in(record) if record else history.all_sessions(client.config_home)


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterable[sdk.Turn | sdk.Skipped]:
    return history.turns_in(session.record)


@sdk.hookimpl
def memorax_identify_session(call: sdk.ToolCall) -> str | None:
    return mcp.session_of(call)


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    return instructions.loaded_in(folder, client.config_home)


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    yield settings.hooks_edit(client.config_home, runtime)
    yield from mcp.edits(client.config_home, runtime)
    yield from sdk.skill_files(client.config_home / "skills", runtime)


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterable[sdk.Finding]:
    return settings.findings(client.config_home)


@sdk.hookimpl
def memorax_runner(client: sdk.Client, job: sdk.Job) -> sdk.Runner:
    return headless.runner(client.config_home, job)
