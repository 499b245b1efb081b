"""The hooks and the MCP tool of handoff."""

from collections.abc import Iterator, Mapping

from memorax import sdk
from memorax.builtin.handoff import last_session, notes

_MAX_OFFERED = 3


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    yield sdk.Command(
        name="handoff",
        target="memorax.builtin.handoff.commands:handoff",
        section="Write things down",
    )


@sdk.hookimpl
def memorax_brief(host: sdk.Host, opening: sdk.Opening) -> Iterator[sdk.Offer]:
    if not opening.is_subagent:
        yield from _saved(host)
        yield from filter(None, [last_session.open_work(host, opening)])


@sdk.hookimpl
def memorax_context(host: sdk.Host, prompt: sdk.Prompt) -> list[sdk.Offer]:
    if not last_session.asks_to_resume(prompt):
        return []
    opening = sdk.Opening(client=prompt.client, session=prompt.session, is_subagent=False)
    offers = list(memorax_brief(host, opening))
    return offers or list(filter(None, [last_session.last_turns(host, prompt)]))


def _saved(host: sdk.Host) -> Iterator[sdk.Offer]:
    for note in notes.live_notes(host)[:_MAX_OFFERED]:
        about = filter(None, (notes.task_of(note), f"{note.created_at:%Y-%m-%d}", note.client))
        title = f"Handoff of an unfinished task on this branch: {', '.join(about)}"
        key = f"handoff {note.id}"
        yield sdk.Offer(key=key, title=title, text=note.text, priority=25, by_user=True)


@sdk.hookimpl
def memorax_tools() -> Iterator[sdk.Tool]:
    yield sdk.Tool(
        name="handoff",
        description="Leave or update the note that the next session on this branch begins with. "
        "Fields left out stay. Set done when the task is finished. With no fields, read the notes.",
        required={},
        optional={
            **{name: {"type": "string"} for name in notes.FIELDS},
            "task": {"type": "string", "description": "A name, if the branch has several tasks"},
            "done": {"type": "boolean"},
        },
        run=_run_tool,
    )


def _run_tool(host: sdk.Host, given: Mapping[str, object]) -> str:
    task = str(given.get("task", ""))
    if given.get("done"):
        return f"Retired {notes.finish(host, task)}."
    if changes := {name: str(given[name]) for name in notes.FIELDS if name in given}:
        return f"Saved as {notes.save(host, task, changes)}."
    live = (f"Task {notes.task_of(note)!r}\n{note.text}" for note in notes.live_notes(host))
    return "\n\n".join(live) or "There is no handoff on this branch."
