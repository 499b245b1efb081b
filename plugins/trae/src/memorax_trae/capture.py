"""Pair a Stop hook with the session's latest prompt. The clue of each is the agent that ran."""

from memorax import sdk
from memorax_trae.payloads import MAIN_AGENT


def materialize(event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None) -> sdk.Turn | sdk.Skipped:
    if prompt is None or not prompt.prompt.strip():
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    if event.clue not in ("", MAIN_AGENT, prompt.clue):  # subagents share the session's id
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    # Trae names no turn. With the prompt hook's time as its name, a repeated Stop changes nothing,
    # and the same words asked again are new.
    name = f"{event.session}:{prompt.at.isoformat()}"
    return sdk.Turn(
        id=name,
        user=prompt.prompt,
        assistant=event.answer,
        at=event.at,  # turns of overlapping sessions keep the order in which they finished
        unfinished=not event.answer.strip(),
    )
