"""Find the turns in a session's messages, for hooks and import alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import attrs

from memorax import sdk
from memorax_opencode import texts, tool_calls
from memorax_opencode.records import Marks, Message
from memorax_opencode.think_tags import without_reasoning

# No step is running between two steps, yet a prompt sent then joins the turn.
_BETWEEN_STEPS = timedelta(seconds=2)
_NEVER = datetime.min.replace(tzinfo=UTC)
# The transport may shorten a huge text, and the id must not depend on that.
_IDENTIFYING_CHARACTERS = 500
_FAILED = ("error", "content-filter")
_TASK_REPORT = re.compile(r'<task id="([^"]+)"')


@attrs.define
class _Draft:
    at: datetime
    prompts: list[str] = attrs.field(factory=list)
    first_reply: str | None = None
    """This and `prompts` make the id, and are as recorded so that no new rule changes it."""
    words: list[str] = attrs.field(factory=list)
    answers: list[str] = attrs.field(factory=list)
    cut: list[str] = attrs.field(factory=list)
    """Replies that the output limit cut off. They stand unless their continuation fails."""
    last_remark: str = ""
    """The text of a step that ended for no known reason. It is the answer if no step follows."""
    files: list[str] = attrs.field(factory=list)
    plans: list[str] = attrs.field(factory=list)
    steps: list[sdk.ShellRun | sdk.FileEdit] = attrs.field(factory=list)
    tasks: set[str | None] = attrs.field(factory=set)
    is_at_rest: bool = False

    @property
    def has_replied(self) -> bool:
        return bool(self.answers or self.cut)

    def turn(self) -> sdk.Turn:
        answers = (*self.answers, without_reasoning(self.cut), self.last_remark)
        answer = "\n\n".join(filter(None, answers))
        # A fork's copies get new message ids, but keep their times.
        sides = "\n\n".join(self.prompts), self.first_reply or ""
        openings = "".join(side[:_IDENTIFYING_CHARACTERS] for side in sides)
        return sdk.Turn(
            id=f"{round(self.at.timestamp() * 1000)}-{sdk.digest(openings)[:12]}",
            user="\n\n".join(self.words),
            assistant=answer,
            at=self.at,
            files=tuple(dict.fromkeys(self.files)),
            unfinished=not answer,
            plans=tuple(dict.fromkeys(self.plans)),
            steps=tuple(self.steps),
        )


@attrs.define
class _Reader:
    """Follows a turn from its prompt through further prompts and compactions to its answers."""

    plan: str
    found: list[sdk.Turn | sdk.Skipped] = attrs.field(factory=list)
    draft: _Draft | None = None
    busy_until: datetime = _NEVER
    """A prompt sent before this time joins the open turn."""
    repeats_after: datetime | None = None
    """When the provider refused the size, OpenCode compacts and then sends the prompt again."""

    def close(self) -> None:
        if self.draft:
            self.found.append(self.draft.turn())
        self.draft = None

    def read_damage(self) -> None:
        if self.draft and not self.draft.has_replied:
            self.draft = None  # what was lost may be its answer
        self.close()
        self.found.append(sdk.Skipped(sdk.SkipReason.DAMAGED))

    def read_request(self, request: Message, steps: list[Message]) -> None:
        sent = request.info.time.created
        if compaction := next((part for part in request.parts if part.type == "compaction"), None):
            # What the model says after a compaction that follows its answer is filler.
            if not compaction.auto or (self.draft and self.draft.is_at_rest):
                self.close()
            if compaction.overflow and steps and steps[-1].info.error is None:
                self.repeats_after = steps[-1].info.time.completed
        elif self.repeats_after and sent >= self.repeats_after:
            self.repeats_after = None
        elif not any(Marks.of(part.metadata).compaction_continue for part in request.parts):
            if words := texts.typed(request.parts):
                self._read_prompt(request, words)
            else:
                self._read_nudge(request)
            self.busy_until = max(self.busy_until, sent + _BETWEEN_STEPS)

    def _read_prompt(self, request: Message, words: str) -> None:
        sent = request.info.time.created
        draft = self.draft
        if draft and (draft.has_replied or not draft.prompts or sent > self.busy_until):
            self.close()
        self.draft = self.draft or _Draft(sent)
        self.draft.words.append(words)
        self.draft.prompts += filter(None, [texts.shown(request.parts)])

    def _read_nudge(self, request: Message) -> None:
        """Read what OpenCode or a plugin sent to keep the model going."""
        draft = self.draft
        is_in_time = (
            draft and not draft.has_replied and request.info.time.created <= self.busy_until
        )
        if draft and not is_in_time:
            reports = (_TASK_REPORT.match(part.text) for part in request.parts)
            is_about_another_turn = any(each and each[1] not in draft.tasks for each in reports)
            # A subtask has no prompt, and is summed up even after its tool has failed.
            if is_about_another_turn or (draft.prompts and not draft.has_replied):
                self.close()
            else:
                draft.is_at_rest = False
        if not self.draft:
            self.found.append(sdk.Skipped(sdk.SkipReason.NO_PROMPT))

    def read_step(self, step: Message) -> None:
        self.busy_until = _busy_until(step)
        for part in step.parts:
            self.plan = tool_calls.plan_after(part, self.plan)
            if self.draft and part.state:
                self.draft.files += tool_calls.edited_files(part)
                self.draft.steps += tool_calls.steps(part)
                self.draft.words += tool_calls.decisions(part)
                self.draft.tasks.add(Marks.of(part.state.metadata).child_session)
                if tool_calls.approves_plan(part) and self.plan.strip():
                    self.draft.plans.append(self.plan.strip())
        if self.draft:
            self._read_end(step, self.draft)

    def _read_end(self, step: Message, draft: _Draft) -> None:
        draft.last_remark, draft.is_at_rest = "", False
        if step.info.summary is True and step.finish not in _FAILED:
            return
        pieces, draft.cut = [*draft.cut, *filter(None, [texts.shown(step.last_step)])], []
        if step.finish in _FAILED:
            self.close()
        elif step.finish in ("unknown", "other") and not _leads_on(step):
            draft.last_remark = without_reasoning(pieces)
        elif not _leads_on(step):
            self._read_reply(step, draft, pieces)

    def _read_reply(self, step: Message, draft: _Draft, pieces: list[str]) -> None:
        text, is_cut = without_reasoning(pieces), step.finish == "length"
        if draft.first_reply is None and (text or step.finish):
            draft.first_reply = "" if is_cut and not text else texts.shown(step.parts)
        draft.is_at_rest = bool(text)
        if is_cut:
            draft.cut = pieces or [""]  # even if all went on reasoning, the answer may yet follow
        elif text:
            draft.answers.append(text)
        elif step.finish:
            self.close()


def turns_of(
    messages: Iterable[Message | None], *, headless: bool = False, plan: str = ""
) -> list[sdk.Turn | sdk.Skipped]:
    """`messages` are oldest first, None where damaged, and may begin at any prompt.

    `plan` is the text of the plan file before the first of them.
    """
    requests: list[Message | None] = []
    steps: dict[str | None, list[Message]] = defaultdict(list)
    for message in messages:
        if message is None or message.info.role == "user":
            requests.append(message)
        elif message.info.role == "assistant":
            latest = requests[-1].info.id if requests and requests[-1] else None
            steps[message.info.parent or latest].append(message)
    reader = _Reader(plan)
    for request in requests:
        if request is None:
            reader.read_damage()
            continue
        reader.read_request(request, steps[request.info.id])
        for step in steps[request.info.id]:
            reader.read_step(step)
    reader.close()
    return [
        attrs.evolve(each, headless=headless) if isinstance(each, sdk.Turn) else each
        for each in reader.found
    ]


def _leads_on(step: Message) -> bool:
    # Some providers say "stop" when they call a tool.
    return (
        step.finish == "tool-calls"
        or not (step.finish or step.info.time.completed)
        or any(part.awaits_next_step for part in step.last_step)
    )


def _busy_until(step: Message) -> datetime:
    completed = step.info.time.completed
    if completed is None or step.info.error is not None:
        return _NEVER
    # A refused permission ends the turn, and is recorded only as a failed tool.
    may_be_last = any(part.state and part.state.status == "error" for part in step.parts)
    return completed if may_be_last else completed + _BETWEEN_STEPS
