"""The hooks that connect Gemini CLI to MemoraX.

There is no `memorax_runner`: the client records every run, so a job would join the user's history.
"""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_gemini import capture, history, payloads, settings


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    yield sdk.Client(
        id="gemini",
        name="Gemini CLI",
        authority=sdk.Authority.TRANSCRIPT,
        config_home=Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini"),
        # Other programs of Google's make that folder too.
        installed=shutil.which("gemini") is not None,
        sdk_version=2,
        resume=("gemini", "--resume", "{session}"),
    )


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(
        folder=Path(__file__).with_name("samples"),
        not_applicable={"headless": "Neither a payload nor a record tells a headless run."},
    )


@sdk.hookimpl
def memorax_decode(payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(payload)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return sdk.command_hook_reply(reply, event_name="BeforeAgent")


@sdk.hookimpl
def memorax_materialize(event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    return capture.materialize(event)


@sdk.hookimpl
def memorax_sessions(
    client: sdk.Client, record: Path | None
) -> Iterable[sdk.PastSession | sdk.Damaged]:
    return history.sessions(client.config_home, record)


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterable[sdk.Turn | sdk.Skipped]:
    return history.turns(session.record)


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    return settings.instructions(client.config_home, folder)


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    return settings.edits(client.config_home, runtime)


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterable[sdk.Finding]:
    return settings.findings(client.config_home)
