"""The hooks that connect Codex to MemoraX."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_codex import diagnosis, headless, mcp, payloads, projectless, sessions, trust, turns


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()
    return [
        sdk.Client(
            id="codex",
            name="Codex",
            authority=sdk.Authority.TRANSCRIPT,
            config_home=home,
            installed=home.is_dir() or shutil.which("codex") is not None,
            sdk_version=2,
            resume=("codex", "resume", "{session}"),
            reader=2,
        )
    ]


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(folder=Path(__file__).with_name("samples"))


@sdk.hookimpl
def memorax_decode(client: sdk.Client, payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(client.config_home, payload)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return sdk.command_hook_reply(reply)


@sdk.hookimpl
def memorax_materialize(client: sdk.Client, event: sdk.TurnEnded) -> turns.Ended:
    return turns.ended(client.config_home, event)


@sdk.hookimpl
def memorax_sessions(
    client: sdk.Client, record: Path | None
) -> Iterable[sdk.PastSession | sdk.Damaged]:
    return sessions.past(client.config_home, record)


@sdk.hookimpl
def memorax_history(
    client: sdk.Client, session: sdk.PastSession
) -> Iterable[sdk.Turn | sdk.Skipped]:
    return turns.past(client.config_home, session)


@sdk.hookimpl
def memorax_recognize_scope(folder: Path) -> sdk.Workspace | None:
    return projectless.recognize(folder)


@sdk.hookimpl
def memorax_identify_session(call: sdk.ToolCall) -> str | None:
    return mcp.session_of(call)


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    for each in (client.config_home, folder, *folder.parents):
        override = each / "AGENTS.override.md"
        yield override if os.path.exists(override) else each / "AGENTS.md"
    yield client.config_home / "memories"


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    handlers = {
        event: {"type": "command", "command": runtime.shell_command, "timeout": seconds}
        for event, seconds in payloads.TIMEOUTS.items()
    }
    hooks = trust.TrustKeepingHooks(
        client.config_home / "hooks.json", handlers, runtime.marker, matchers=payloads.MATCHERS
    )
    config = client.config_home / "config.toml"
    return [
        hooks,
        trust.HookTrust(config, hooks),
        mcp.McpServer(config, runtime.mcp_argv, runtime.marker),
        *sdk.skill_files(client.config_home / "skills", runtime),
    ]


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterable[sdk.Finding]:
    return diagnosis.findings(client.config_home)


@sdk.hookimpl
def memorax_runner(client: sdk.Client, job: sdk.Job) -> sdk.Runner:
    return headless.runner(client.config_home, job)
