"""The kinds of `import --from`."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import attrs

from memorax.importers import claude_mem, claude_memory, markdown, mem0
from memorax.importers.bundle import Found
from memorax.plugins.adapter import Adapter


@attrs.frozen
class Kind:
    read: Callable[[Path], Iterable[Found]]
    usual_place: Callable[[], Path | None] = lambda: None


KINDS = {
    "markdown": Kind(markdown.read),
    "claude-memory": Kind(claude_memory.read, claude_memory.usual_place),
    "claude-mem": Kind(claude_mem.read, claude_mem.usual_place),
    "mem0": Kind(mem0.read),
}


def find(kind: str, adapters: Sequence[Adapter], roots: Iterable[Path]) -> list[Found]:
    """Read what this machine has of a kind, for Markdown in these projects."""
    if kind == "markdown":
        return list(markdown.read_instructions(adapters, roots))
    place = KINDS[kind].usual_place()
    return list(KINDS[kind].read(place)) if place and place.exists() else []
