"""Save, list and retire handoff notes, which are memories of the kind "handoff"."""

from collections.abc import Mapping

from memorax import sdk

KIND = "handoff"
FIELDS = {
    "goal": "Goal",
    "state": "State",
    "decisions": "Decisions",
    "blockers": "Blockers",
    "next": "Next step",
}
_MAX_CHARACTERS = 3000
_MAX_NOTES = 200


def live_notes(host: sdk.Host, *, all_branches: bool = False) -> list[sdk.StoredMemory]:
    notes, branch = host.memories(KIND, limit=_MAX_NOTES), host.project.branch
    return [note for note in notes if all_branches or note.branch == branch]


def task_of(note: sdk.StoredMemory) -> str:
    return str(note.data.get("task", ""))


def save(host: sdk.Host, task: str, changes: Mapping[str, str]) -> str:
    """Fields that are not given keep what they said; an empty one is cleared."""
    task = host.clean(task)
    earlier = next((note.data for note in live_notes(host) if task_of(note) == task), {})
    fields = {name: changes.get(name, str(earlier.get(name, ""))).strip() for name in FIELDS}
    fields = {name: host.clean(value) for name, value in fields.items()}
    if not fields["goal"]:
        raise sdk.Refusal("a handoff needs a goal.", "say in one line what the task is for.")
    text = "\n".join(f"{FIELDS[name]}: {value}" for name, value in fields.items() if value)
    if len(text) > _MAX_CHARACTERS:
        raise sdk.Refusal(
            f"the note has {len(text):,} characters, and may have {_MAX_CHARACTERS:,}.",
            "keep what a fresh session needs, and point to files for the rest.",
        )
    return host.save(KIND, f"{host.project.branch}\n{task}", text, {"task": task, **fields})


def finish(host: sdk.Host, task: str, branch: str | None = None) -> str:
    branch = host.project.branch if branch is None else branch
    notes = [note for note in live_notes(host, all_branches=True) if note.branch == branch]
    named = [note for note in notes if task_of(note) == task]
    if not named and not task and len(notes) == 1:
        named = notes
    if not named:
        tasks = ", ".join(repr(task_of(note)) for note in notes)
        cause = (
            f"name the task: one of {tasks}." if notes else "there is no handoff on this branch."
        )
        raise sdk.Refusal(cause, "see `memorax handoff --all`.")
    host.retire(named[0].id)
    return named[0].id
