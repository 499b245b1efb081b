"""The hooks that connect OpenCode to MemoraX."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_opencode import folders, headless, history, payloads, transport


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    home = folders.config_home()
    return [
        sdk.Client(
            id="opencode",
            name="OpenCode",
            authority=sdk.Authority.DELIVERED,
            config_home=home,
            installed=home.is_dir() or shutil.which("opencode") is not None,
            sdk_version=2,
            resume=("opencode", "--session", "{session}"),
            reader=2,
        )
    ]


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(folder=Path(__file__).with_name("samples"))


@sdk.hookimpl
def memorax_decode(payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(payload)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return payloads.encode(reply)


@sdk.hookimpl
def memorax_sessions(record: Path | None) -> Iterable[sdk.PastSession | sdk.Damaged]:
    return history.sessions_in(record) if record else history.all_sessions()


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterable[sdk.Turn | sdk.Skipped]:
    return history.turns_in(session)


@sdk.hookimpl
def memorax_recognize_scope(folder: Path) -> sdk.Workspace | None:
    is_default = folder == folders.default_project()
    return sdk.Workspace(folder=folder, projectless=True) if is_default else None


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    yield client.config_home / "AGENTS.md"
    for name in ("AGENTS.md", "CLAUDE.md"):  # the second only stands in for the first
        if found := [each / name for each in (folder, *folder.parents) if (each / name).exists()]:
            yield from found
            return


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    yield transport.edit(client.config_home, runtime)
    # OpenCode merges this file with an opencode.jsonc beside it, and allows comments in both.
    yield sdk.JsonEntry(
        client.config_home / "opencode.json",
        keys=("mcp", "memorax"),
        value={"type": "local", "command": list(runtime.mcp_argv)},
        marker=runtime.marker,
        jsonc=True,
    )
    yield from sdk.skill_files(client.config_home / "skills", runtime)


@sdk.hookimpl
def memorax_diagnose() -> Iterable[sdk.Finding]:
    return transport.findings()


@sdk.hookimpl
def memorax_runner(job: sdk.Job) -> sdk.Runner:
    return headless.runner(job)
