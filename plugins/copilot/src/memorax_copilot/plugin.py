"""The hooks that connect GitHub Copilot CLI to MemoraX.

There is no runner. No option keeps a run out of the history or turns off a project's hooks.
"""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_copilot import capture, history, payloads, settings


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    home = Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")
    yield sdk.Client(
        id="copilot",
        name="GitHub Copilot CLI",
        authority=sdk.Authority.TRANSCRIPT,
        config_home=home,
        installed=shutil.which("copilot") is not None or (home / "session-state").is_dir(),
        sdk_version=2,
        resume=("copilot", "--resume={session}"),
    )


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(
        folder=Path(__file__).with_name("samples"),
        not_applicable={"editor_context": "The record keeps what was typed in a field of its own."},
    )


@sdk.hookimpl
def memorax_decode(client: sdk.Client, payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(payload, client.config_home)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return json.dumps({"additionalContext": reply.context} if reply.context else {})


@sdk.hookimpl
def memorax_materialize(event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    return capture.materialize(event)


@sdk.hookimpl
def memorax_sessions(
    client: sdk.Client, record: Path | None
) -> Iterable[sdk.PastSession | sdk.Damaged]:
    found = [record] if record else sorted(client.config_home.glob("session-state/*/events.jsonl"))
    return map(history.session_in, found)


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterable[sdk.Turn | sdk.Skipped]:
    return history.turns_in(session.record)


@sdk.hookimpl
def memorax_identify_session(call: sdk.ToolCall) -> str | None:
    return call.environment.get("COPILOT_AGENT_SESSION_ID") or None


@sdk.hookimpl
def memorax_instructions(client: sdk.Client, folder: Path) -> Iterable[Path]:
    return settings.instructions(client.config_home, folder)


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    return settings.edits(client.config_home, runtime)


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterable[sdk.Finding]:
    return settings.findings(client.config_home, Path.cwd())
