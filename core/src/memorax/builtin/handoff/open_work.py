"""Work that a session left half done, told to the next without a note or a command."""

from memorax import sdk

_LOOKED_AT, _MOST_FILES = 30, 8
_PLAN_CHARACTERS, _REQUEST_CHARACTERS = 420, 160


def offer(host: sdk.Host, opening: sdk.Opening) -> sdk.Offer | None:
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
