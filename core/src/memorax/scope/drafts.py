"""Gather the turns of a client whose hooks tell them in parts."""

from collections.abc import Callable
from datetime import timedelta

import attrs

from memorax import sdk

_LATE_ANSWER = timedelta(seconds=5)
_MOST_STEPS = 200


@attrs.define
class _Draft:
    prompt: sdk.PromptSubmitted
    answer: str = ""
    files: tuple[str, ...] = ()
    steps: tuple[sdk.ShellRun | sdk.FileEdit, ...] = ()
    end: sdk.TurnEnded | None = None
    went_on: bool = False
    """The agent has worked since `end`, so what it says next belongs to another end."""

    def add(self, part: sdk.TurnProgressed) -> sdk.TurnEnded | None:
        """Give the turn's end again, if this is the answer that it overtook."""
        is_awaited = not self.answer and part.turn == self.prompt.turn
        self.answer = part.answer  # what was said before more work was a remark
        self.files = tuple(dict.fromkeys(self.files + part.files))
        self.steps = (self.steps + part.steps)[-_MOST_STEPS:]
        self.went_on |= not part.answer
        if self.end is None or self.end.abandoned or self.went_on:
            return None
        return self.end if is_awaited or part.at - self.end.at <= _LATE_ANSWER else None

    def close(self, end: sdk.TurnEnded) -> bool:
        """False for the end of a later turn, whose prompt hook was missed."""
        if self.end and not (end.revises or end.turn == self.prompt.turn):
            self.went_on = True
            return False
        self.end, self.went_on = end, False
        if end.abandoned:
            self.answer = ""
        return True

    def filled(self, end: sdk.TurnEnded) -> sdk.TurnEnded:
        answer = "" if end.abandoned else self.answer
        return attrs.evolve(end, answer=answer, files=self.files, steps=self.steps)

    def without(self, unwanted: Callable[[str], bool]) -> "_Draft":
        runs = [step for step in self.steps if isinstance(step, sdk.ShellRun)]
        is_in_steps = any(unwanted(run.command) or unwanted(run.output) for run in runs)
        answer = "" if unwanted(self.answer) else self.answer
        return attrs.evolve(self, answer=answer, steps=() if is_in_steps else self.steps)


@attrs.define
class Drafts:
    """The turns of a client `in_parts`. The last two, as a turn's hooks may trail the next prompt.

    Capture and the contracts' replay of it share this.
    """

    latest: list[_Draft] = attrs.field(factory=list)

    def take(self, event: sdk.Event) -> tuple[sdk.TurnEnded, sdk.PromptSubmitted | None] | None:
        """Note an event, and give the end and the prompt to materialize, if a turn is due."""
        if isinstance(event, sdk.PromptSubmitted):
            self.latest = [*self.latest[-1:], _Draft(event)]
        elif isinstance(event, sdk.TurnEnded):
            if (draft := self._named(event.turn)) and draft.close(event):
                return draft.filled(event), draft.prompt
            return event, None
        elif isinstance(event, sdk.TurnProgressed) and (draft := self._named(event.turn)):
            return (draft.filled(end), draft.prompt) if (end := draft.add(event)) else None
        return None

    def filled(self, end: sdk.TurnEnded) -> sdk.TurnEnded:
        """For an end that the core made up. The real one may still come."""
        return draft.filled(end) if (draft := self._named(end.turn)) else end

    def discard(self, prompt: sdk.PromptSubmitted | None) -> None:
        """Drop a turn, and the one before it, which would else be given this one's hooks."""
        prompts = [draft.prompt for draft in self.latest]
        if prompt in prompts:
            self.latest = self.latest[prompts.index(prompt) + 1 :]

    def forget(self, unwanted: Callable[[str], bool]) -> bool:
        """Take out such texts, and say whether there were any."""
        before = self.latest
        for draft in before:
            if unwanted(draft.prompt.prompt):
                self.discard(draft.prompt)
        self.latest = [draft.without(unwanted) for draft in self.latest]
        return self.latest != before

    def _named(self, turn: str) -> _Draft | None:
        named = [draft for draft in self.latest if turn and draft.prompt.turn == turn]
        return (named or self.latest)[-1] if self.latest else None
