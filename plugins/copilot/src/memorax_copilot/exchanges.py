"""Group records into exchanges, and make a turn of each.

An exchange is a prompt with all that came of it. It can hold several answers: autopilot or a stop
hook may send the agent back to work, and background work may report later.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime

import attrs

from memorax import sdk
from memorax_copilot import decisions, records, tools
from memorax_copilot.records import Prompt, Record


@attrs.define(kw_only=True)
class Exchange:
    id: str
    at: datetime
    undoes: tuple[str, ...]
    is_headless: bool
    _words: list[str] = attrs.field(factory=list)
    _answers: list[str] = attrs.field(factory=list)
    _plans: list[str] = attrs.field(factory=list)
    _steps: list[sdk.ShellRun | sdk.FileEdit] = attrs.field(factory=list)
    _reads: list[str] = attrs.field(factory=list)
    _calls: dict[str, records.Call] = attrs.field(factory=dict)
    _running: dict[str, str] = attrs.field(factory=dict)
    """The commands that have not ended, by shell."""
    _agents: set[str] = attrs.field(factory=set)
    _interactions: set[str | None] = attrs.field(factory=lambda: {None})
    _step: list[records.Response] = attrs.field(factory=list)
    _is_cut: bool = False
    """The output limit was hit. Copilot then records only the rest of the answer."""
    is_idle: bool = False
    _is_aside: bool = False
    """What the agent does now is not for this prompt."""
    _is_damaged: bool = False
    _is_over: bool = False
    """The next turn has begun, on a damaged line."""

    def turn(self) -> sdk.Turn | sdk.Skipped:
        if not self._words:
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        edits = (step.path for step in self._steps if isinstance(step, sdk.FileEdit))
        return sdk.Turn(
            id=self.id,
            user="\n\n".join(self._words),
            assistant="\n\n".join(self._answers),
            at=self.at,
            files=tuple(dict.fromkeys(edits)),
            unfinished=not self._answers,
            plans=tuple(self._plans),
            undoes=self.undoes,
            headless=self.is_headless,
            steps=tuple(self._steps),
            reads=tuple(dict.fromkeys(self._reads)),
        )

    def hear(self, prompt: Prompt, *, is_typed: bool) -> None:
        if self._is_over:
            return
        self._interactions.add(prompt.interaction)
        self.is_idle = self._is_aside = False
        if is_typed:
            if prompt.content.strip():
                self._words.append(prompt.content)
            attached = (tools.Arguments.of(each) for each in prompt.attachments or ())
            self._reads += [file for each in attached for file in each.files]

    def add(self, record: Record) -> None:
        if self._is_over:
            return
        self._is_damaged |= record is records.DAMAGED
        match record.data:
            case records.Response(calls=calls) if calls:
                self._note(calls)
        if record.agent:
            if record.kind == "subagent.started":
                self._agents.add(record.agent)
            return
        match record.data:
            case records.Report(task=task) if self.is_idle:
                self._is_aside = not (task.shell in self._running or task.agent in self._agents)
            case records.StepStart(interaction=interaction):
                self._is_over = self._is_damaged and interaction not in self._interactions
                self._step = []
            case records.Abort() | records.Failure():
                self.is_idle, self._step = True, []
            case data if not self._is_aside:
                self._advance(data)

    def _note(self, calls: Iterable[records.Call]) -> None:
        for call in calls:
            self._calls[call.id] = call
            if call.name in (*tools.FILE_TOOLS, *tools.SEARCH_TOOLS):
                self._reads += tools.Arguments.of(call.arguments).files

    def _advance(self, data: object) -> None:
        match data:
            case records.StepUsage(usage=records.Usage(finish="length")):
                self._is_cut = True
            case records.Response():
                self._step.append(data)
            case records.StepEnd() if self._step:
                self._end_step()
            case records.TaskDone(success=True, summary=summary) if summary:
                self._answers.append(summary)
                self.is_idle, self._step = True, []
            case records.Result() if call := self._calls.get(data.call):
                self._add_result(call, data)
            case records.Permission(verdict=records.Verdict(feedback=str(reason))) if reason:
                tool = call.name if (call := self._calls.get(data.call)) else "a tool"
                self._words.append(sdk.refusal_of(tool, reason))
            case records.Decision(response=choice):
                self._words += decisions.words_of(choice)
                if choice.approved and (plan := choice.plan or choice.summary):
                    self._plans.append(plan)

    def _end_step(self) -> None:
        """A response may come in parts, so only its end shows that it called no tool."""
        self.is_idle = not any(part.calls for part in self._step)
        said = (part.content for part in self._step if part.phase not in ("commentary", "thinking"))
        if self.is_idle and not self._is_cut:
            self._answers += [text for text in said if text and text.strip()]
        self._is_cut, self._step = False, []

    def _add_result(self, call: records.Call, result: records.Result) -> None:
        self._steps += [sdk.FileEdit(path=edit.path) for edit in result.edits]
        if not (result.output and call.name.removeprefix("read_") in tools.SHELL_TOOLS):
            return
        given, text = tools.Arguments.of(call.arguments), result.output.content
        command = given.command or self._running.get(given.shell, "")
        if run := tools.shell_run(command, text):
            self._steps.append(run)
            self._running.pop(given.shell, None)
        elif command and (shell := given.shell or tools.shell_named_in(text)):
            self._running[shell] = command


def exchanges_of(found: Iterable[Record]) -> Iterator[Exchange]:
    exchange: Exchange | None = None
    rewound: list[str] = []
    follow_ups: list[str] = []
    is_headless = False
    for record in found:
        match None if record.agent else record.data:
            case records.SystemPrompt() as system:  # follows a prompt, and only if it has changed
                is_headless = system.is_headless
                if exchange:
                    exchange.is_headless = is_headless
            case records.Info(kind="rewind") if record.parent:
                rewound.append(record.parent)
            case records.HookEnd(follow_up=str(words)):
                follow_ups.append(words.strip())
            case Prompt() as prompt:
                # A stop hook's words are recorded as if the user had queued them.
                is_sent_back = prompt.delivery == "queued" and prompt.content.strip() in follow_ups
                is_typed = prompt.is_typed and not is_sent_back
                is_follow_up = is_sent_back or prompt.source == "autopilot"
                opens = not is_follow_up and prompt.delivery != "steering"
                if opens and (is_typed or not exchange or exchange.is_idle):
                    if exchange:
                        yield exchange
                    exchange = _opened_by(record, tuple(rewound), is_headless)
                    if is_typed:
                        rewound = []
                if exchange:
                    exchange.hear(prompt, is_typed=is_typed)
            case _ if exchange:
                exchange.add(record)
    if exchange:
        yield exchange


def _opened_by(record: Record, undoes: tuple[str, ...], is_headless: bool) -> Exchange | None:
    # A rewind cuts turns out of the file, and its notice takes the first one's parent. Only by
    # that parent can the turn still be named.
    if not ((name := record.parent or record.id) and record.at):
        return None
    return Exchange(id=name, at=record.at, undoes=undoes, is_headless=is_headless)
