"""Rules on what plugins report, shared by capture and the contracts' replay of it."""

import attrs

from memorax import sdk


def is_blank(turn: sdk.Turn) -> bool:
    has_outcome = turn.assistant.strip() or turn.unfinished or turn.plans
    return not (turn.user.strip() and has_outcome)


def is_follow_up(client: sdk.Client, event: sdk.Event) -> bool:
    """Whether the plugin had only a hook with the latest answer, not those before it."""
    is_revision = isinstance(event, sdk.TurnEnded) and event.revises
    # A plugin for the first SDK counts on its answer to replace the earlier.
    return is_revision and client.authority is sdk.Authority.HOOK_PAIR and client.sdk_version > 1


def following(answer: str, turn: sdk.Turn) -> sdk.Turn:
    """Put the answer so far before a follow-up. A repeated hook adds nothing."""
    is_repeated = f"\n\n{answer}".endswith(f"\n\n{turn.assistant}")
    parts = (answer, "" if is_repeated else turn.assistant)
    return attrs.evolve(turn, assistant="\n\n".join(filter(None, parts)))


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
