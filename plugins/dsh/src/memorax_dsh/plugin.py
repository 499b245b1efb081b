"""The hooks that connect DeepSeek Harness (DSH) to MemoraX."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_dsh import patch_file, payloads, sessions, transport


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    home = Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()
    return [
        sdk.Client(
            id="dsh",
            name="DeepSeek Harness",
            authority=sdk.Authority.DELIVERED,
            config_home=home,
            installed=home.is_dir() or shutil.which("dsh") is not None,
            sdk_version=2,
            reader=2,
        )
    ]


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(
        folder=Path(__file__).with_name("samples"),
        not_applicable={"rewound": "DSH cannot rewind. A fork leaves its session as it is."},
    )


@sdk.hookimpl
def memorax_decode(payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(payload)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return payloads.encode(reply)


@sdk.hookimpl
def memorax_sessions(
    client: sdk.Client, record: Path | None
) -> Iterable[sdk.PastSession | sdk.Damaged]:
    return sessions.identify([record] if record else sessions.records(client.config_home))


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterable[sdk.Turn | sdk.Skipped]:
    return sessions.turns_in(session.record)


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    yield client.config_home / "AGENTS.md"
    names = ("AGENTS.md", "CLAUDE.md")
    yield from (each / name for each in (folder, *folder.parents) for name in names)


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    module = transport.module(runtime)
    yield module
    yield patch_file.PluginRow(client.config_home / patch_file.NAME, module.path, runtime.mcp_argv)
    yield from sdk.skill_files(client.config_home / "skills", runtime)


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterable[sdk.Finding]:
    return patch_file.findings(client.config_home / patch_file.NAME)
