"""What an import read, stored and left out."""

from collections import Counter

import attrs

from memorax import sdk
from memorax.text.display import counted

_REASONS: dict[str, str] = {
    sdk.SkipReason.ROLLED_BACK: "rewound",
    sdk.SkipReason.NO_PROMPT: "without words of yours",
    sdk.SkipReason.NO_ANSWER: "without an answer",
    sdk.SkipReason.SUBAGENT: "of subagents",
    sdk.SkipReason.IRRELEVANT: "that nobody asked for",
    "blank": "with nothing to keep",
    "copy": "copied from another client",
    "kept_out": "that you kept out or erased",
    "project_rule": "by project rules",
}


@attrs.define
class ImportReport:
    outcomes: Counter[str] = attrs.field(factory=Counter)
    sessions: int = 0
    turns: int = 0
    unfinished: int = 0
    plans: int = 0
    """Like `unfinished`, of the memories that are new."""
    lessons: int = 0
    left_out: Counter[str] = attrs.field(factory=Counter)
    """Turns, by reason."""
    damaged_lines: int = 0
    damaged: list[sdk.Damaged] = attrs.field(factory=list)
    withheld: int = 0
    """Sessions that project rules keep out."""
    empty: int = 0
    """Sessions without a turn."""
    kept_out: int = 0
    """Another tool's memories that project rules keep out."""
    undecided: dict[str, int] = attrs.field(factory=dict)
    """Those whose project is not known, by its name."""
    archived: int = 0
    id: str = ""
    """Empty if there is nothing to take back."""
    follows: bool = False

    def text(self) -> str:
        return "\n".join(filter(None, (self._stored(), self._read())))

    def way_back(self) -> str:
        undo = f"`memorax import --undo {self.id}` takes this import back." * bool(self.id)
        return "New commits arrive by themselves; --no-follow stops that. " * self.follows + undo

    def json(self) -> dict[str, object]:
        return {
            **{name: self.outcomes[name] for name in ("stored", "replaced", "unchanged")},
            "damaged": self.damaged,
            "damaged_lines": self.damaged_lines,
            "sessions": {"read": self.sessions, "empty": self.empty, "withheld": self.withheld},
            "turns": {"read": self.turns, "left_out": dict(self.left_out)},
            "unfinished": self.unfinished,
            "plans": self.plans,
            "lessons": self.lessons,
            "kept_out": self.kept_out,
            "undecided": self.undecided,
            "archived": self.archived,
            "id": self.id or None,
        }

    def _stored(self) -> str:
        parts = [f"Imported {counted(self.outcomes['stored'], 'memory', 'memories')}"]
        kinds = {"approved plan": self.plans, "unfinished turn": self.unfinished}
        if among := [counted(count, name) for name, count in kinds.items() if count]:
            parts[0] += f", with {' and '.join(among)}"
        if replaced := self.outcomes["replaced"]:
            parts.append(f"{replaced:,} updated (the earlier text stays in their history)")
        if unchanged := self.outcomes["unchanged"]:
            parts.append(f"{unchanged:,} already known")
        if self.lessons:
            parts.append(f"learned {counted(self.lessons, 'lesson')}")
        if self.withheld:
            parts.append(f"{counted(self.withheld, 'session')} left out by project rules")
        others = {
            "archived, as their files no longer hold them": self.archived,
            "left out by project rules": self.kept_out,
            "left out for want of a project": sum(self.undecided.values()),
        }
        parts += [f"{count:,} {fate}" for fate, count in others.items() if count]
        if self.damaged:
            parts.append(f"{counted(len(self.damaged), 'record')} could not be read")
        return "; ".join(parts) + "."

    def _read(self) -> str:
        if not self.sessions:
            return ""
        read = f"Read {counted(self.turns, 'turn')} in {counted(self.sessions, 'session')}."
        parts = [
            f"{counted(count, 'turn')} {_REASONS.get(reason, f'({reason})')}"
            for reason, count in self.left_out.most_common()
        ]
        parts += [f"{counted(self.empty, 'session')} without a turn"] * bool(self.empty)
        parts += [counted(self.damaged_lines, "damaged line")] * bool(self.damaged_lines)
        return f"{read} Left out: {', '.join(parts) or 'none'}."
