"""Build a turn from its events, for hooks and import alike."""

from collections.abc import Iterator, Sequence

from memorax import sdk
from memorax_dsh import events, tool_calls


def turn_of(interval: Sequence[events.Event], *, headless: bool = False) -> sdk.Turn | sdk.Skipped:
    """Read the events from a `turn/start` to its `turn/end`, or as far as DSH got."""
    try:
        data = [event.read() for event in interval]
    except sdk.Unreadable:
        return sdk.Skipped(sdk.SkipReason.DAMAGED)
    match data:
        case [events.TurnStart(first), *_, events.TurnEnd(last, reason)] if first == last:
            ending = reason.kind
        case [events.TurnStart(), *rest] if not any(isinstance(e, events.TurnEnd) for e in rest):
            ending = "interrupted"
        case _:
            return sdk.Skipped(sdk.SkipReason.AMBIGUOUS)

    prompts = (
        (event.time, message)
        for event, message in zip(interval, data, strict=True)
        if isinstance(message, events.Message) and message.typed_text
    )
    if not (first_prompt := next(prompts, None)):
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    at, prompt = first_prompt
    steps = list(tool_calls.paired(data))
    answer = "\n\n".join(filter(None, _answers(steps, ending)))
    said = [each.message for each in steps if isinstance(each, events.AssistantMessage)]
    # Turn numbers repeat between sessions. A message's id is a UUID, and a fork's copy keeps it.
    if not (name := (said[-1] if answer else prompt).id):
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    calls = [each for each in steps if isinstance(each, tool_calls.Call)]
    return sdk.Turn(
        id=name,
        user="\n\n".join(filter(None, _words(steps))),
        assistant=answer,
        at=at,
        files=tuple(dict.fromkeys(filter(None, (call.edited_file for call in calls)))),
        unfinished=not answer,
        plans=tuple(filter(None, (call.approved_plan for call in calls))),
        headless=headless,
        steps=tuple(filter(None, (call.step for call in calls))),
    )


def _words(steps: list[object]) -> Iterator[str]:
    for each in steps:
        if isinstance(each, events.Message):
            yield each.typed_text
        elif isinstance(each, tool_calls.Call):
            yield from each.decisions()


def _answers(steps: list[object], ending: str) -> Iterator[str]:
    """A model that calls no tool has answered. It goes on only if it is sent a message."""
    latest: events.AssistantMessage | None = None
    for each in steps:
        if isinstance(each, events.AssistantMessage):
            latest = each
        elif isinstance(each, events.Message) and latest and latest.is_whole_answer:
            yield latest.message.text
            latest = None
    # A tool may conclude a turn, and the words before its call are then the answer.
    if latest and (ending == "completed" or (ending == "max-tokens" and not latest.calls_tool)):
        yield latest.message.text
