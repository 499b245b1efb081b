"""From the events of one turn to the turn, for hooks and import alike."""

from collections.abc import Iterator, Sequence

from memorax import sdk
from memorax_dsh import events

_UNFINISHED = {
    "aborted": sdk.SkipReason.INTERRUPTED,
    "interrupted": sdk.SkipReason.INTERRUPTED,
}


def proven_turn(interval: Sequence[events.Event]) -> sdk.Turn | sdk.Skipped:
    """Read the events from a `turn/start` to its `turn/end`."""
    data = [event.read() for event in interval]
    match data:
        case [events.TurnStart() as start, *_, events.TurnEnd() as end] if start.turn == end.turn:
            if end.reason.kind != "completed":
                return sdk.Skipped(_UNFINISHED.get(end.reason.kind, sdk.SkipReason.FAILED))
        case _:
            return sdk.Skipped(sdk.SkipReason.AMBIGUOUS)

    prompts = [
        (event.time, message.typed_text)
        for event, message in zip(interval, data, strict=True)
        if isinstance(message, events.Message) and message.typed_text
    ]
    if not prompts:
        return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
    said = [each.message for each in data if isinstance(each, events.AssistantMessage)]
    if not said or not said[-1].text:
        return sdk.Skipped(sdk.SkipReason.NO_ANSWER)
    if not said[-1].id:
        return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
    return sdk.Turn(
        # Turn numbers repeat between sessions. This is a UUID, and a fork's copy keeps it.
        id=said[-1].id,
        user="\n\n".join(text for _, text in prompts),
        assistant=said[-1].text,
        at=prompts[0][0],
        files=tuple(dict.fromkeys(filter(None, map(_edited_file, _successful_calls(data))))),
    )


def _successful_calls(data: list[object]) -> Iterator[events.ToolCall | events.CodeDispatch]:
    waiting: dict[str, events.ToolCall] = {}
    for each in data:
        match each:
            case events.ToolCall():
                waiting[each.call_id] = each
            case events.ToolResult(message):
                call = waiting.pop(message.source.call_id, None)
                if call and not any(block.is_error for block in message.content):
                    yield call
            case events.CodeDispatch(is_error=False):
                yield each


def _edited_file(call: events.ToolCall | events.CodeDispatch) -> str | None:
    if call.name not in ("edit", "write", "str_replace_editor"):
        return None
    try:
        if isinstance(call.arguments, str):
            arguments = sdk.parse_json(call.arguments, events.EditArguments)
        else:
            arguments = sdk.structure(call.arguments, events.EditArguments)
    except sdk.Unreadable:  # The model wrote these, and a file's name is not worth the turn.
        return None
    return None if arguments.command == "view" else arguments.file_path or arguments.path
