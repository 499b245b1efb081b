"""Sending a sample's payloads to a plugin the way the core does, with no backend or store."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.plugins.adapter import Adapter, PluginFailed
from memorax_contracts.breach import Breach
from memorax_contracts.home import Home
from memorax_contracts.samples import Sample, Stored

Outcome = sdk.Turn | sdk.NotYet | sdk.Skipped | sdk.Unreadable


@attrs.define
class Step:
    """One payload and what became of it."""

    line: int
    payload: bytes
    event: sdk.Event | sdk.Skipped | sdk.Unreadable
    prompt: sdk.PromptSubmitted | None = None
    outcome: Outcome | None = None

    @property
    def session(self) -> str | None:
        return self.event.session if isinstance(self.event, sdk.Event) else None


@attrs.frozen
class Capture:
    turn: sdk.Turn
    stored: Stored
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
    _first_lines: dict[str, int] = attrs.field(factory=dict)

    def __str__(self) -> str:
        return f"sample {self.sample.name!r}" + (f" ({self.how})" if self.how else "")

    @property
    def stored(self) -> tuple[Stored, ...]:
        return tuple(
            self.captures[turn].stored
            for turn in sorted(self.captures, key=self._first_lines.__getitem__)
        )

    def run(self, *, late: bool = False) -> None:
        """With `late`, no turn is read before the session is over, as when the backend was down."""
        self.home.reset()
        self.home.write(self.sample.files)
        prompts: dict[str, sdk.PromptSubmitted] = {}
        waiting: list[Step] = []
        counts = self.sample.expected.record_lines
        for index, payload in enumerate(self.sample.payloads):
            if counts:
                self._grow_record(counts[index])
            step = self.decode(index + 1, payload)
            self.steps.append(step)
            match step.event:
                case sdk.PromptSubmitted() as prompt:
                    prompts[prompt.session] = prompt
                case sdk.TurnEnded(session=session):
                    step.prompt = prompts.get(session)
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
            event = attrs.evolve(event, answer="")
            prompt = prompt and attrs.evolve(prompt, prompt="")
        with self._at(step.line):
            try:
                return self.adapter.materialize(event, prompt)
            except sdk.Unreadable as error:
                return error

    def settle(self, step: Step) -> bool:
        """Try to store the turn that `step` ends, and say whether that was the last word."""
        step.outcome = self.materialize(step)
        if isinstance(step.outcome, sdk.Turn):
            self._keep(step.outcome, step)
        return not isinstance(step.outcome, sdk.NotYet)

    def as_stored(self, turn: sdk.Turn, cwd: Path | None) -> Stored | None:
        if not (turn.user.strip() and turn.assistant.strip()):
            return None
        project = self.home.project
        paths = [Path(os.path.normpath((cwd or project) / file)) for file in turn.files]
        paths = [p.relative_to(project) if p.is_relative_to(project) else p for p in paths]
        return Stored(turn.user, turn.assistant, tuple(path.as_posix() for path in paths))

    def folder_of(self, session: str | None) -> Path | None:
        events = (step.event for step in self.steps if step.session == session)
        return next((e.cwd for e in events if isinstance(e, sdk.Event) and e.cwd), None)

    def _keep(self, turn: sdk.Turn, step: Step) -> None:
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
