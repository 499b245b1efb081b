"""The changes to a memory's text and status. Only erasure loses anything."""

from datetime import UTC, datetime
from typing import Any

import attrs

from memorax.api.records import Notes, Revision, Status
from memorax.store.memory import Memory


def noted(memory: Memory, **changes: Any) -> Memory:
    return attrs.evolve(memory, notes=attrs.evolve(memory.notes, **changes))


def anchored_like(memory: Memory, notes: Notes) -> Memory:
    """Take over where `notes` are tied to the code. Empty ones cut the ties."""
    return noted(memory, anchors=notes.anchors, marks=notes.marks, tree=notes.tree)


def revised(memory: Memory, user: str, text: str) -> Memory:
    if (user, text) == (memory.user, memory.text):
        return memory
    earlier = Revision(replaced_at=datetime.now(UTC), user=memory.user, text=memory.text)
    history = (*memory.history, earlier)
    return attrs.evolve(memory, user=user, text=text, history=history, revision=memory.revision + 1)


def rewritten(memory: Memory, text: str) -> Memory:
    """As the user or an agent put it, which no later capture or import undoes."""
    anew = {"edited": True, "wrong": False, "echoes": (), "unfinished": False}
    return noted(revised(memory, memory.user, text), **anew)


def ended(memory: Memory, status: Status, successor: str = "") -> Memory:
    memory = noted(memory, ended_at=datetime.now(UTC), successor=successor)
    return attrs.evolve(memory, status=status)


def muted(memory: Memory, by: str) -> Memory:
    return noted(memory, muted_by=tuple(dict.fromkeys((*memory.notes.muted_by, by))))


def forgotten(memory: Memory) -> Memory:
    if memory.status is Status.FORGOTTEN:
        return memory
    return attrs.evolve(noted(memory, status_before=memory.status), status=Status.FORGOTTEN)


def active(memory: Memory) -> Memory:
    return attrs.evolve(noted(memory, ended_at=None, successor=""), status=Status.ACTIVE)


def restored(memory: Memory) -> Memory:
    """Take one step back: a superseded memory that was then forgotten is superseded again."""
    if memory.status is Status.FORGOTTEN:
        return attrs.evolve(memory, status=memory.notes.status_before)
    return active(memory)
