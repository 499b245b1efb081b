"""Send a sample's payloads to a plugin the way the core does, with no backend or store.

Each payload is decoded. A `TurnEnded` is materialized with the session's latest `PromptSubmitted`;
their text is blanked first unless the authority is `HOOK_PAIR`. `NotYet` is asked again after each
later payload, and last with the whole record. `TurnsDelivered` counts only under `DELIVERED`. A
prompt that names its `turn` and gets no `TurnEnded` is given an `abandoned` one when the session
starts again, ends, or goes on to another turn. A turn replaces an earlier one with its id, though
an unfinished one never replaces a finished one. A turn without the user's words is dropped, as is a
finished one with neither answer nor plan. Nothing is redacted. A moment is decoded and stores
nothing. For a client `in_parts`, each end is given what `TurnProgressed` told, and an answer just
after an end repeats that end.
"""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.plugins.adapter import Adapter, PluginFailed
from memorax.plugins.turns import abandoned_by, following, is_blank, is_follow_up
from memorax.scope.drafts import Drafts
from memorax_contracts.breach import Breach
from memorax_contracts.home import Home
from memorax_contracts.samples import Sample, Stored, TurnStep, Unfinished

Outcome = tuple[sdk.Turn, ...] | sdk.NotYet | sdk.Skipped | sdk.Unreadable


@attrs.define
class Step:
    """One payload and what became of it."""

    line: int
    payload: bytes
    event: sdk.Event | sdk.Moment | sdk.Skipped | sdk.Unreadable
    prompt: sdk.PromptSubmitted | None = None
    outcome: Outcome | None = None

    @property
    def session(self) -> str | None:
        return self.event.session if isinstance(self.event, sdk.Event | sdk.Moment) else None


@attrs.frozen
class Capture:
    turn: sdk.Turn
    stored: Stored | Unfinished
    step: Step


@attrs.define
class Replay:
    adapter: Adapter
    home: Home
    sample: Sample
    how: str = ""
    """How this replay departs from the sample, for messages."""
    steps: list[Step] = attrs.field(factory=list)
    captures: dict[str, Capture] = attrs.field(factory=dict)
    """The last version of each turn, by its id."""
    rewound: list[str] = attrs.field(factory=list)
    """The user's words of the turns that were stored and then undone."""
    _undone: set[str] = attrs.field(factory=set)
    _first_lines: dict[str, int] = attrs.field(factory=dict)

    def __str__(self) -> str:
        return f"sample {self.sample.name!r}" + (f" ({self.how})" if self.how else "")

    @property
    def stored(self) -> tuple[Stored, ...]:
        return tuple(c.stored for c in self._in_order() if isinstance(c.stored, Stored))

    @property
    def unfinished(self) -> tuple[Unfinished, ...]:
        return tuple(c.stored for c in self._in_order() if isinstance(c.stored, Unfinished))

    @property
    def plans(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(plan for c in self._in_order() for plan in c.turn.plans))

    @property
    def turn_steps(self) -> tuple[TurnStep, ...]:
        return tuple(
            TurnStep(edit=self._in_project(each.path, self.folder_of(capture.step.session)))
            if isinstance(each, sdk.FileEdit)
            else TurnStep(each.command, each.output, each.exit_code)
            for capture in self._in_order()
            for each in capture.turn.steps
        )

    def _in_order(self) -> list[Capture]:
        return [
            self.captures[id_] for id_ in sorted(self.captures, key=self._first_lines.__getitem__)
        ]

    def run(self, *, late: bool = False) -> None:
        """With `late`, no turn is read before the session is over, as when the backend was down."""
        self.home.reset()
        self.home.write(self.sample.files)
        prompts: dict[str, sdk.PromptSubmitted] = {}
        waiting: list[Step] = []
        unended: dict[str, sdk.PromptSubmitted] = {}
        drafts: dict[str, Drafts] = defaultdict(Drafts)
        counts = self.sample.expected.record_lines
        for index, payload in enumerate(self.sample.payloads):
            if counts:
                self._grow_record(counts[index])
            step = self.decode(index + 1, payload)
            self.steps.append(step)
            due = None
            if step.session and isinstance(step.event, sdk.Event):
                before = unended.get(step.session)
                if before and (end := abandoned_by(step.event, before)):
                    end = drafts[step.session].filled(end)
                    waiting.append(Step(step.line, payload, end, unended.pop(step.session)))
                if self.adapter.client.in_parts:
                    due = drafts[step.session].take(step.event)
            match step.event:
                case _ if due:
                    step.event, step.prompt = due
                    if step.prompt == unended.get(step.event.session):
                        unended.pop(step.event.session, None)
                    waiting.append(step)
                case sdk.PromptSubmitted() as prompt:
                    prompts[prompt.session] = unended[prompt.session] = prompt
                case sdk.TurnEnded(session=session):
                    step.prompt = prompts.get(session)
                    unended.pop(session, None)
                    waiting.append(step)
                case sdk.TurnsDelivered(turns=turns):
                    if self.adapter.client.authority is sdk.Authority.DELIVERED:
                        for turn in turns:
                            self._keep(turn, step)
            if not late:
                waiting = [step for step in waiting if not self.settle(step)]
        self.home.write(self.sample.files)
        for step in waiting:
            self.settle(step)

    def decode(self, line: int, payload: bytes) -> Step:
        with self._at(line):
            try:
                return Step(line, payload, self.adapter.decode(payload))
            except sdk.Unreadable as error:
                return Step(line, payload, error)

    def materialize(self, step: Step) -> Outcome:
        event, prompt = step.event, step.prompt
        assert isinstance(event, sdk.TurnEnded)
        if self.adapter.client.authority is not sdk.Authority.HOOK_PAIR:
            event = attrs.evolve(event, answer="", files=(), steps=())
            prompt = prompt and attrs.evolve(prompt, prompt="")
        with self._at(step.line):
            try:
                return self.adapter.materialize(event, prompt)
            except sdk.Unreadable as error:
                return error

    def settle(self, step: Step) -> bool:
        """Try to store the turn that `step` ends, and say whether that was the last word."""
        step.outcome = self.materialize(step)
        if isinstance(step.outcome, tuple):
            *earlier, own = step.outcome
            if self._joins(step) and (before := self.captures.get(own.id)):
                own = following(before.turn.assistant, own)
            for turn in (*(turn for turn in earlier if turn.id in self.captures), own):
                self._keep(turn, step)
        return not isinstance(step.outcome, sdk.NotYet)

    def _joins(self, step: Step) -> bool:
        return isinstance(step.event, sdk.Event) and is_follow_up(self.adapter.client, step.event)

    def as_stored(self, turn: sdk.Turn, cwd: Path | None) -> Stored | Unfinished | None:
        if is_blank(turn):
            return None
        files = tuple(self._in_project(file, cwd) for file in turn.files)
        if turn.unfinished:
            return Unfinished(turn.user, files)
        return Stored(turn.user, turn.assistant, files, turn.headless)

    def _in_project(self, file: str, cwd: Path | None) -> str:
        project = self.home.project
        path = Path(os.path.normpath((cwd or project) / file))
        return (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()

    def folder_of(self, session: str | None) -> Path | None:
        events = (step.event for step in self.steps if step.session == session)
        return next((e.cwd for e in events if isinstance(e, sdk.Event) and e.cwd), None)

    def _keep(self, turn: sdk.Turn, step: Step) -> None:
        self.rewound += [
            self.captures.pop(id_).turn.user for id_ in turn.undoes if id_ in self.captures
        ]
        self._undone.update(turn.undoes)
        earlier = self.captures.get(turn.id)
        if turn.id in self._undone or (earlier and turn.unfinished > earlier.turn.unfinished):
            return
        if stored := self.as_stored(turn, self.folder_of(step.session)):
            self._first_lines.setdefault(turn.id, step.line)
            self.captures[turn.id] = Capture(turn, stored, step)

    def _grow_record(self, lines: int) -> None:
        if (record := self.sample.record) not in self.sample.files:
            return
        if lines:
            record.write_bytes(b"".join(self.sample.files[record].splitlines(True)[:lines]))
        else:
            record.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _at(self, line: int) -> Iterator[None]:
        try:
            yield
        except PluginFailed as error:
            raise Breach(
                f"{self}, line {line} of hooks.jsonl: {error}",
                "return Skipped or raise Unreadable for input that you cannot use.",
            ) from error
