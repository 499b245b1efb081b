"""The hooks that connect Gemini CLI to MemoraX.

Limits:
- Gemini CLI runs no hooks in a folder that it does not trust.
- It escapes `<` and `>` in recalled text, so the model sees `&lt;` and `&gt;`.
- No `ContextCleared` is sent, so a compaction does not make a session's memories eligible for
  recall again. `PreCompress` runs before every model request, whether or not it compresses.
- Files that a subagent edits are not listed, and the older `.json` records are not imported.
"""

import os
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_example import chat

_ATTACHMENTS = "\n--- Content from referenced files ---"


@sdk.hookimpl
def memorax_clients() -> Iterator[sdk.Client]:
    yield sdk.Client(
        id="gemini",
        name="Gemini CLI",
        authority=sdk.Authority.TRANSCRIPT,
        config_home=Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini"),
        installed=shutil.which("gemini") is not None,
        sdk_version=1,
    )


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterator[sdk.Edit]:
    handler = {"name": "memorax", "type": "command", "command": runtime.shell_command}
    yield sdk.CommandHooks(
        client.config_home / "settings.json",
        handlers=dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent"), handler),
        marker=runtime.marker,
        jsonc=True,
    )
    command, *args = runtime.mcp_argv
    yield sdk.JsonEntry(
        client.config_home / "settings.json",
        keys=("mcpServers", "memorax"),
        value={"command": command, "args": args},
        marker=runtime.marker,
        jsonc=True,
    )
    yield from sdk.skill_files(client.config_home / "skills", runtime)


@attrs.frozen
class Payload:
    hook_event_name: str
    timestamp: datetime
    session_id: str | None = None
    cwd: Path | None = None
    transcript_path: Path | None = None
    prompt: str = ""


@sdk.hookimpl
def memorax_decode(payload: bytes) -> sdk.Event | sdk.Skipped:
    hook = sdk.parse_json(payload, Payload)
    if not hook.session_id:
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    match hook.hook_event_name:
        case "SessionStart":
            return sdk.SessionStarted(session=hook.session_id, cwd=hook.cwd)
        case "BeforeAgent":
            typed = hook.prompt.partition(_ATTACHMENTS)[0]
            return sdk.PromptSubmitted(session=hook.session_id, cwd=hook.cwd, prompt=typed)
        case "AfterAgent":
            return sdk.TurnEnded(
                session=hook.session_id,
                cwd=hook.cwd,
                at=hook.timestamp,
                record=hook.transcript_path,
                clue=str(_size(hook.transcript_path)),
            )
    return sdk.Skipped(sdk.SkipReason.IRRELEVANT)


def _size(record: Path | None) -> int:
    return record.stat().st_size if record and record.is_file() else 0


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    return sdk.command_hook_reply(reply, event_name="BeforeAgent")


@sdk.hookimpl
def memorax_materialize(event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    if not (event.record and event.record.is_file()):
        return sdk.Skipped(sdk.SkipReason.NO_RECORD)
    if _size(event.record) < int(event.clue):
        return sdk.NotYet()
    return chat.turn_before(event.record, event.at) or sdk.Skipped(sdk.SkipReason.NO_ANSWER)


@attrs.frozen
class Header:
    session: str = attrs.field(alias="sessionId", validator=attrs.validators.min_len(1))
    kind: str = "main"


@sdk.hookimpl
def memorax_sessions(
    client: sdk.Client, record: Path | None
) -> Iterator[sdk.PastSession | sdk.Damaged]:
    for path in [record] if record else client.config_home.glob("tmp/*/chats/session-*.jsonl"):
        root = path.parent.parent / ".project_root"
        try:
            header = sdk.parse_json(next(sdk.lines_forward(path), b""), Header)
            cwd = Path(root.read_text("utf-8").strip()) if root.exists() else None
            updated_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        except (OSError, UnicodeError, sdk.Unreadable) as error:
            yield sdk.Damaged(record=path, cause=str(error))
            continue
        if header.kind != "subagent":
            yield sdk.PastSession(id=header.session, cwd=cwd, record=path, updated_at=updated_at)


@sdk.hookimpl
def memorax_history(session: sdk.PastSession) -> Iterator[sdk.Turn]:
    return chat.all_turns(sdk.lines_forward(session.record))


@attrs.frozen
class HooksConfig:
    enabled: bool = True
    disabled: tuple[str, ...] = ()


@attrs.frozen
class Settings:
    hooks: HooksConfig = attrs.field(factory=HooksConfig, alias="hooksConfig")


@sdk.hookimpl
def memorax_diagnose(client: sdk.Client) -> Iterator[sdk.Finding]:
    path = client.config_home / "settings.json"
    hooks = sdk.read_settings(path, Settings, jsonc=True).hooks
    if not hooks.enabled:
        yield sdk.Finding(problem="all hooks are off", hint=f"set hooksConfig.enabled in {path}.")
    if "memorax" in hooks.disabled:
        yield sdk.Finding(problem="the memorax hooks are off", hint="type `/hooks enable memorax`.")


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(folder=Path(__file__).parent / "samples")
