"""Describe the last session's unfinished work or final turns, without a saved note."""

import re

from memorax import sdk

_ASKS_TO_RESUME = re.compile(
    r"(?i)\bwhere (?:we|you|i) (?:left off|stopped|were|was)\b"
    r"|\bwhere (?:were we|was i|did we stop)\b|\bwhat (?:were we|was i) (?:doing|working on)\b"
    r"|\b(?:continue|resume|carry on|pick up)\b.{0,30}"
    r"\b(?:(?:last|previous) (?:session|time)|yesterday)"
)
_LOOKED_AT_TO_RESUME, _TURNS = 60, 3
_EARLIER_CHARACTERS, _LAST_CHARACTERS = 400, 1200
_LOOKED_AT, _MOST_FILES = 30, 8
_PLAN_CHARACTERS, _REQUEST_CHARACTERS = 420, 160


def open_work(host: sdk.Host, opening: sdk.Opening) -> sdk.Offer | None:
    """Only if the latest turn on this branch did not finish: any later one has moved on."""
    latest = host.memories("turn", limit=1, this_branch=True, attended=True)
    if not latest or not (last := latest[0]).unfinished or last.session == opening.session:
        return None
    turns = host.memories("turn", limit=_LOOKED_AT, this_branch=True, attended=True)
    where = (last.client, last.session)
    session = [turn for turn in turns if (turn.client, turn.session) == where]
    plans = host.memories("plan", limit=_LOOKED_AT, attended=True)
    plan = next((each for each in plans if (each.client, each.session) == where), None)
    lines = [f"Unfinished request: {last.user}"]
    lines += [f"Before that: {turn.user[:_REQUEST_CHARACTERS]}" for turn in session[1:2]]
    if plan:
        lines.append(f"Approved plan [{plan.id}]: {_opening(plan.text)}")
    if files := list(dict.fromkeys(file for turn in session for file in turn.files)):
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        lines.append(f"Files changed so far: {', '.join(files[:_MOST_FILES])[:300]}{more}")
    title = f"Work in progress, stopped or still running: {last.created_at:%Y-%m-%d}, {last.client}"
    return sdk.Offer(key=f"open-work {last.id}", title=title, text="\n".join(lines), priority=25)


def _opening(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _PLAN_CHARACTERS else f"{line[:_PLAN_CHARACTERS]}…"


def asks_to_resume(prompt: sdk.Prompt) -> bool:
    # Later in a context, the words point to that context.
    is_early = prompt.opens_context or prompt.number <= 3
    return is_early and bool(_ASKS_TO_RESUME.search(prompt.typed))


def last_turns(host: sdk.Host, prompt: sdk.Prompt) -> sdk.Offer | None:
    turns = host.memories("turn", limit=_LOOKED_AT_TO_RESUME, this_branch=True, attended=True)
    if not prompt.opens_context:
        turns = [turn for turn in turns if turn.session != prompt.session]
    if not turns:
        return None
    last = turns[0]
    session = [turn for turn in turns if (turn.client, turn.session) == (last.client, last.session)]
    lines = (
        f"User: {turn.user}\nAgent: {_ending(turn.text, turn is last) or '(no final answer)'}"
        for turn in reversed(session[:_TURNS])
    )
    title = f"How the latest session ended: {last.created_at:%Y-%m-%d}, {last.client}"
    return sdk.Offer(key="last-turns", title=title, text="\n".join(lines), priority=25)


def _ending(text: str, is_last: bool) -> str:
    room, line = _LAST_CHARACTERS if is_last else _EARLIER_CHARACTERS, " ".join(text.split())
    return line if len(line) <= room else f"{line[: room // 3]} … {line[-2 * room // 3 :]}"
