"""Putting a transcript's steps together into turns, by one rule for hooks and for history."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codex import transcript
from memorax_codex.transcript import Answered, Edited, Ended, Prompted, RolledBack, Started, Step


@attrs.define
class _Draft:
    id: str
    at: datetime
    prompts: list[str] = attrs.field(factory=list)
    answer: str = ""
    files: set[str] = attrs.field(factory=set)
    answered_finally: bool = False
    ended: bool = False
    failure: sdk.SkipReason | None = None

    def take(self, step: Step) -> None:
        match step:
            case Prompted(text=text):
                self.prompts.append(text)
                self.answered_finally = False
            case Answered(text=text) if text.strip():
                self.answer, self.answered_finally = text, step.marked_final
            case Edited(files=files):
                self.files.update(files)
            case Ended(failure=failure):
                self.ended, self.failure = True, self.failure or failure

    def outcome(self, session: str) -> sdk.Turn | sdk.Skipped:
        if self.failure:
            return sdk.Skipped(self.failure)
        if not (user := "\n\n".join(text for text in self.prompts if text.strip())):
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        if not self.answer:
            return sdk.Skipped(sdk.SkipReason.NO_ANSWER)
        return sdk.Turn(
            # Only a UUID is sure to be unique beyond its session.
            id=self.id if transcript.as_uuid(self.id) else f"{session}:{self.id}",
            user=user,
            assistant=self.answer,
            at=self.at,
            files=tuple(sorted(self.files)),
        )


def ended_turn(record: Path, event: sdk.TurnEnded) -> sdk.Turn | sdk.NotYet | sdk.Skipped:
    draft = _drafts(transcript.steps_since(record, event.turn)).get(event.turn)
    if draft is None:
        return sdk.NotYet()
    header = transcript.header(record)
    if header.is_delegated:
        return sdk.Skipped(sdk.SkipReason.SUBAGENT)
    if event.session not in (header.session, header.id):
        return sdk.Skipped(sdk.SkipReason.AMBIGUOUS)
    # Codex writes a turn's end only after its Stop hooks return. Until then, the proof is
    # that the record holds the very answer that the hook was told.
    if draft.ended or draft.failure or sdk.digest(draft.answer) == event.clue:
        return draft.outcome(header.session)
    return sdk.NotYet()


def completed_turns(session: sdk.PastSession) -> Iterator[sdk.Turn]:
    for draft in _drafts(transcript.steps(session.record)).values():
        completed = draft.ended or draft.answered_finally
        if completed and isinstance(turn := draft.outcome(session.id), sdk.Turn):
            yield turn


def _drafts(steps: Iterable[Step]) -> dict[str, _Draft]:
    drafts: dict[str, _Draft] = {}
    running: _Draft | None = None
    for step in steps:
        match step:
            case Started(turn, at):
                running = drafts.setdefault(turn, _Draft(turn, at)) if turn else None
            case RolledBack(count):
                _roll_back(drafts, count)
            # The id goes first: a step of one turn can arrive during a later one.
            case _ if draft := drafts.get(step.turn) if step.turn else running:
                draft.take(step)
                if draft is running and draft.ended:
                    running = None
    return drafts


def _roll_back(drafts: dict[str, _Draft], count: int) -> None:
    # Turns without a prompt, such as /compact, do not count.
    standing = [
        draft
        for draft in drafts.values()
        if draft.prompts and draft.failure is not sdk.SkipReason.ROLLED_BACK
    ]
    for draft in standing[::-1][:count]:
        draft.failure = sdk.SkipReason.ROLLED_BACK
