"""The hooks that connect Trae to MemoraX. It keeps no readable record, so there is no import."""

from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_trae import capture, payloads, settings


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    yield sdk.Client(
        id="trae",
        name="Trae",
        authority=sdk.Authority.HOOK_PAIR,
        config_home=settings.homes()[0],
        installed=settings.is_installed(),
        sdk_version=2,
    )


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(
        folder=Path(__file__).with_name("samples"),
        not_applicable={
            "file_edit": "The prompt and Stop hooks name no files.",
            "reasoning": "No payload holds the model's reasoning.",
            "injected": "The prompt hook gets the prompt before any context is added.",
            "compaction": "Trae has no hook for a compaction, and no payload holds a summary.",
            "mid_turn_prompt": "A prompt before the Stop cannot be told from one after an "
            "interrupt, so it leaves the first unfinished.",
            "plan": "No documented payload holds a plan or its approval.",
            "decision": "No documented payload holds an answer to a question, or a refusal.",
            "output_limit": "The Stop hook does not tell why an answer ended.",
            "editor_context": "No documented payload holds what the editor adds to a prompt.",
            "rewound": "Trae has no hook for a rewind.",
            "headless": "No documented payload tells a headless run.",
        },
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
) -> sdk.Turn | sdk.Skipped:
    return capture.materialize(event, prompt)


@sdk.hookimpl
def memorax_integration(runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    return settings.edits(runtime)


@sdk.hookimpl
def memorax_diagnose() -> Iterable[sdk.Finding]:
    return settings.findings()
