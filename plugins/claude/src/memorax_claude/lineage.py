"""The tree that a transcript's lines form through their parents."""

from collections.abc import Container, Iterator

import attrs


@attrs.define
class Lineage:
    parents: dict[str, str | None] = attrs.field(factory=dict)
    summaries: set[str] = attrs.field(factory=set)

    def upward(self, uuid: str | None) -> Iterator[str | None]:
        """Give it and its ancestors. The last is None at the root, or a line that is missing."""
        for _ in range(len(self.parents) + 1):  # a damaged record may hold a cycle
            yield uuid
            if uuid is None or uuid not in self.parents:
                return
            uuid = self.parents[uuid]

    def branch_point(self, parent: str | None, said: Container[str | None]) -> str | None:
        """Give what a prompt follows, looking past commands such as `/model` and their output."""
        point = parent
        for point in self.upward(parent):
            if point in said or point in self.summaries:
                break
        return point
