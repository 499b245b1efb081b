"""Find the turns that the user rewound, from the parents of the prompts."""

from collections.abc import Iterable

import attrs

from memorax_claude.lineage import Lineage
from memorax_claude.records import User


@attrs.define
class Rewinds:
    """Follows a session's prompts, oldest first. All are known by their uuids."""

    _lineage: Lineage
    rewound: set[str] = attrs.field(factory=set, init=False)
    undone_by: dict[str, list[str]] = attrs.field(factory=dict, init=False)
    _predecessors: dict[str, str | None] = attrs.field(factory=dict, init=False)
    _first_after: dict[str | None, int] = attrs.field(factory=dict, init=False)
    _said: set[str | None] = attrs.field(factory=set, init=False)

    def add_prompt(self, prompt: User) -> None:
        predecessor = None
        self.undone_by[prompt.uuid] = []
        if prompt.states_parent:
            self._rewind_for(prompt)
            ancestors = self._lineage.upward(prompt.parent)
            predecessor = next((each for each in ancestors if each in self._predecessors), None)
            self._restore(predecessor)
        self._predecessors[prompt.uuid] = predecessor
        self._said.add(prompt.uuid)

    def add_responses(self, uuids: Iterable[str]) -> None:
        self._said.update(uuids)

    def _rewind_for(self, prompt: User) -> None:
        """After a rewind, the new prompt follows the same line as the first abandoned one."""
        point, count = (
            self._lineage.branch_point(prompt.parent, self._said),
            len(self._predecessors),
        )
        if point in self._first_after:
            abandoned = list(self._predecessors)[self._first_after[point] :]
            undone = [uuid for each in abandoned for uuid in (each, *self.undone_by[each])]
            self.undone_by[prompt.uuid] = list(dict.fromkeys(undone))
            self.rewound.update(abandoned)
        self._first_after[point] = count

    def _restore(self, uuid: str | None) -> None:
        """Two terminals on one session look like a rewind, until the first one goes on."""
        while uuid and self.rewound:
            if uuid in self.rewound:
                self.rewound.remove(uuid)
                for undone in self.undone_by.values():
                    if uuid in undone:
                        undone.remove(uuid)
            uuid = self._predecessors[uuid]
