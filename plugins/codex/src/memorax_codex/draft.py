"""Gather the steps of one turn into a draft of it.

The request of a `/goal` turn is its objective, and that of a delegated turn its task.
"""

from collections.abc import Hashable, Mapping
from datetime import datetime

import attrs

from memorax import sdk
from memorax_codex import copies, prompts, steps
from memorax_codex.prompts import Prompt
from memorax_codex.work_log import WorkLog


@attrs.define(eq=False)
class Draft:
    name: str | None
    """Codex's id of the turn. Older versions write none, and mark neither start nor end."""
    at: datetime
    origin: str
    """The session in which the turn took place, which for a fork's copy is not the fork."""
    start: steps.Started | None = None
    goal: str = ""
    review: str = ""
    prompted: bool = False
    ended: bool = False
    failed: bool = False
    damaged: bool = False
    declined: str = ""
    """The tool that the user refused, if the agent did nothing after it."""
    work: WorkLog = attrs.field(factory=WorkLog)
    _said: dict[Hashable, Prompt] = attrs.field(factory=dict)
    """Under keys that make one of what Codex records twice."""
    _questions: dict[str | None, Mapping[str, str]] = attrs.field(factory=dict)
    _stopped: list[str] = attrs.field(factory=list)
    """The answers after which a hook sent the agent back."""
    _partial: list[str] = attrs.field(factory=list)
    _last: steps.Answered | None = None
    _plan: str = ""
    _spare_prompt: str = ""
    _spare_plan: str = ""
    _edited: set[str] = attrs.field(factory=set)
    _patched: set[str] = attrs.field(factory=set)

    def take(self, step: steps.Step) -> None:
        # A command that outlives its turn was still running when the agent answered.
        if not self.ended:
            self.work.take(step)
        self._hear(step)
        self._follow(step)
        match step:
            case steps.Edited(files):
                self._edited.update(files)
            case steps.Patched(files):
                self._patched.update(files)
            case steps.Declined(tool):
                self.declined = tool
            case steps.Called() | steps.Answered():
                self.declined = ""

    @property
    def said(self) -> list[Prompt]:
        found = list(self._said.values())
        if self.damaged and self._spare_prompt and not self.prompted:
            found.insert(0, prompts.read(self._spare_prompt))
        if self.goal or self.review:
            found.insert(0, Prompt(self.goal or self.review))
        return [prompt for prompt in found if prompt.words.strip()]

    @property
    def is_heartbeat(self) -> bool:
        return self._began_as_heartbeat or any(each.is_heartbeat for each in self._said.values())

    @property
    def _began_as_heartbeat(self) -> bool:
        return self.start is not None and "heartbeat" in (self.start.trigger or "")

    @property
    def plan(self) -> str:
        return self._plan or (self._spare_plan if self.damaged and self.is_planning else "")

    @property
    def is_planning(self) -> bool:
        return self.start is not None and self.start.mode == "plan"

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(sorted(self._edited or self._patched))

    @property
    def has_last_word(self) -> bool:
        return self._last is not None

    def is_complete(self, announced: str | None) -> bool:
        """Whether the agent came to an end. `announced` is the digest that a Stop hook gave."""
        if self.ended:
            return not self.failed
        # Codex writes a turn's end only after its Stop hooks return. Until then, the proof is
        # that the record holds the very answer that the hook was told.
        if announced is not None:
            if self._last:
                return sdk.digest(self._last.text) == announced
            return bool(self.plan) and not announced
        return self._last is not None and (self._last.phase == "final_answer" or not self.start)

    def was_sent_back_from(self, announced: str) -> bool:
        return announced in map(sdk.digest, self._stopped)

    def answers(self, *, complete: bool) -> list[str]:
        last = [self._last.text] if self._last else []
        return [*self._stopped, *self._partial, *last] if complete else list(self._stopped)

    def _hear(self, step: steps.Step) -> None:
        """Take what the user said."""
        match step:
            # The prompt of a review is Codex's own, to its reviewer.
            case steps.Prompted(text) if not self.review:
                prompt = copies.prompt(text) if copies.is_copy(self.name) else prompts.read(text)
                if self.prompted or not self._began_as_heartbeat:
                    self._said[len(self._said)] = prompt
                self.prompted = True
            case steps.Repeated(steps.Prompted(text)):
                self._spare_prompt = self._spare_prompt or text
            case steps.Delegated(text):
                self._said[text] = Prompt(text)
            case steps.Called(call, questions):
                self._questions[call] = questions
            case steps.Replied(call, answers) if questions := self._questions.get(call, {}):
                self._answer(call, {text: answers.get(id_, "") for id_, text in questions.items()})
            case steps.Verified(call, answers) if call not in self._questions:
                self._answer(call, answers)

    def _answer(self, call: str | None, answers: Mapping[str, str]) -> None:
        for question, words in answers.items():
            if words.strip():
                self._said[call, question] = Prompt(sdk.answer_to(question, words))

    def _follow(self, step: steps.Step) -> None:
        """Take what the agent said, and drop what turns out to have been a remark."""
        match step:
            case steps.Answered(text, phase):
                self._message(text, phase)
            case steps.ReviewEnded(None):
                self.failed = True
            case steps.ReviewEnded(str(findings)):
                self._message(findings, "final_answer")
            case steps.Prompted() | steps.Delegated() if self._last:
                self._last = attrs.evolve(self._last, phase=None)
            case steps.Called() if self._last and self._last.phase != "final_answer":
                self._last = None
            case steps.Planned(text):
                self._plan = text
            case steps.Repeated(steps.Planned(text)):
                self._spare_plan = text
            case steps.SentBack():
                self._stopped = self.answers(complete=True)
                self._partial, self._last = [], None
            case steps.Ended(failed, answer):
                self.ended, self.failed = True, self.failed or failed
                if self.damaged and answer and answer not in self.answers(complete=True):
                    self._message(answer, None)

    def _message(self, text: str, phase: str | None) -> None:
        if copies.is_copy(self.name):
            if copies.is_tool_use(text):
                self._last = None
                return
            text = copies.answer(text)
        if not text.strip() or self.failed:
            return
        if phase == "partial_answer":
            self._partial.append(text)
            self._last = None
        else:
            self._last = steps.Answered(text, phase)
