"""Rules on what plugins report, shared by capture and the contracts' replay of it."""

from memorax import sdk


def is_blank(turn: sdk.Turn) -> bool:
    has_outcome = turn.assistant.strip() or turn.unfinished or turn.plans
    return not (turn.user.strip() and has_outcome)


def abandoned(prompt: sdk.PromptSubmitted) -> sdk.TurnEnded:
    """Give the end that no hook reported."""
    return sdk.TurnEnded(
        session=prompt.session,
        cwd=prompt.cwd,
        at=prompt.at,
        turn=prompt.turn,
        record=prompt.record,
        clue=prompt.clue,
        abandoned=True,
    )


def abandoned_by(event: sdk.Event, prompt: sdk.PromptSubmitted) -> sdk.TurnEnded | None:
    """Give the end of a prompt's open turn, if a later event of its session leaves it behind."""
    is_next = isinstance(event, sdk.PromptSubmitted) and event.turn != prompt.turn
    is_over = is_next or isinstance(event, sdk.SessionEnded | sdk.SessionStarted)
    return abandoned(prompt) if is_over and prompt.turn else None
