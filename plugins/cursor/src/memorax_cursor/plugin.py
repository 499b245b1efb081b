"""The hooks that connect Cursor to MemoraX. None of this has been tried in Cursor itself."""

import json
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax_cursor import payloads, settings


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    yield sdk.Client(
        id="cursor",
        name="Cursor",
        authority=sdk.Authority.HOOK_PAIR,
        in_parts=True,
        config_home=settings.home(),
        installed=settings.is_installed(),
        sdk_version=2,
        resume=("cursor-agent", "--resume", "{session}"),
    )


@sdk.hookimpl
def memorax_samples() -> sdk.Samples:
    return sdk.Samples(
        folder=Path(__file__).with_name("samples"),
        not_applicable={
            "history": "The transcript joins reasoning onto each answer with no marker, and has "
            "no ids by which to recognise a turn that the hooks stored.",
            "injected": "The prompt hook gets the prompt before any context is added.",
            "mid_turn_prompt": "A prompt before the stop cannot be told from one after an "
            "interrupt, so it begins a turn of its own.",
            "plan": "No documented payload holds a plan or its approval.",
            "decision": "No documented payload holds an answer to a question, or a refusal.",
            "output_limit": "No payload tells that an answer was cut.",
            "rewound": "Cursor has no hook for a rewind.",
            "headless": "`cursor-agent -p` is reported to fire no prompt, answer or stop hook.",
        },
    )


@sdk.hookimpl
def memorax_decode(payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
    return payloads.decode(payload)


@sdk.hookimpl
def memorax_reply(reply: sdk.Reply) -> str:
    if not reply.context:  # Cursor shows a hook's message only when the hook blocks
        return ""
    goes_on = {"continue": True} if reply.hook in ("", "beforeSubmitPrompt") else {}
    return json.dumps({**goes_on, "additional_context": reply.context})


@sdk.hookimpl
def memorax_materialize(
    event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None
) -> sdk.Turn | sdk.Skipped:
    if prompt is None or not prompt.prompt:
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    return sdk.Turn(
        # Not the generation id: if Cursor ever repeated one, a turn would replace another.
        id=f"{event.session}:{prompt.at.isoformat()}",
        user=prompt.prompt,
        assistant=event.answer,
        at=prompt.at,
        files=event.files,
        steps=event.steps,
        unfinished=event.abandoned or not event.answer,
    )


@sdk.hookimpl
def memorax_instructions(folder: Path) -> Iterable[Path]:
    return settings.instructions(folder)


@sdk.hookimpl
def memorax_integration(runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    return settings.edits(runtime)


@sdk.hookimpl
def memorax_diagnose() -> Iterable[sdk.Finding]:
    return settings.findings()
