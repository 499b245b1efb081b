"""Finding the completed turns in a session's messages, for hook and import alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

import attrs

from memorax import sdk
from memorax_opencode.records import Message, visible_text

# No step is running between two steps, yet a prompt sent then joins the turn.
_BETWEEN_STEPS = timedelta(seconds=2)
_NEVER = datetime.min.replace(tzinfo=UTC)
# The transport may shorten a huge text, and the id must not depend on that.
_IDENTIFYING_CHARACTERS = 500


@attrs.define
class _OpenTurn:
    at: datetime
    words: list[str]
    files: list[str] = attrs.field(factory=list)

    def answered(self, assistant: str) -> sdk.Turn:
        user = "\n\n".join(self.words)
        # A fork's copies get new message ids, but keep their times.
        openings = user[:_IDENTIFYING_CHARACTERS] + assistant[:_IDENTIFYING_CHARACTERS]
        return sdk.Turn(
            id=f"{round(self.at.timestamp() * 1000)}-{sdk.digest(openings)[:12]}",
            user=user,
            assistant=assistant,
            at=self.at,
            files=tuple(dict.fromkeys(self.files)),
        )


@attrs.define
class _Reader:
    """Follows a turn from its prompt through further prompts and compactions to its answer."""

    turn: _OpenTurn | None = None
    busy_until: datetime = _NEVER
    """A prompt sent before this time joins the open turn."""
    repeats_after: datetime | None = None
    """When the provider refused the size, OpenCode compacts and then sends the prompt again."""

    def read_request(self, request: Message, steps: list[Message]) -> None:
        sent = request.info.time.created
        if compaction := next((part for part in request.parts if part.type == "compaction"), None):
            if not compaction.auto:
                self.turn = None
            if compaction.overflow and steps and steps[-1].info.error is None:
                self.repeats_after = steps[-1].info.time.completed
        elif self.repeats_after and sent >= self.repeats_after:
            self.repeats_after = None
        elif not any(part.metadata and part.metadata.compaction_continue for part in request.parts):
            self._read_prompt(visible_text(request.parts), sent)

    def _read_prompt(self, words: str, sent: datetime) -> None:
        if sent > self.busy_until:
            self.turn = None
        if words:
            self.turn = self.turn or _OpenTurn(sent, [])
            self.turn.words.append(words)
        self.busy_until = max(self.busy_until, sent + _BETWEEN_STEPS)

    def read_step(self, step: Message) -> sdk.Turn | None:
        info, turn = step.info, self.turn
        self.busy_until = _busy_until(step)
        if turn is None:
            return None
        turn.files += [path for part in step.parts for path in part.edited_files()]
        if info.error is None and _leads_on(step):
            return None
        self.turn = None
        answer = visible_text(step.parts)
        is_complete = info.error is None and info.finish == "stop" and info.time.completed
        return turn.answered(answer) if is_complete and answer else None


def completed_turns(messages: Iterable[Message]) -> Iterator[sdk.Turn]:
    """`messages` are oldest first, and may begin at any prompt."""
    requests: list[Message] = []
    steps: dict[str | None, list[Message]] = defaultdict(list)
    for message in messages:
        (requests if message.info.role == "user" else steps[message.info.parent]).append(message)
    reader = _Reader()
    for request in requests:
        reader.read_request(request, steps[request.info.id])
        yield from filter(None, map(reader.read_step, steps[request.info.id]))


def _leads_on(step: Message) -> bool:
    # A step that the provider refused for its size has no finish, and some providers say "stop"
    # when they call a tool.
    return (
        step.info.summary is True
        or step.info.finish in (None, "tool-calls", "unknown")
        or any(part.awaits_next_step for part in step.parts)
    )


def _busy_until(step: Message) -> datetime:
    completed = step.info.time.completed
    if completed is None or step.info.error is not None:
        return _NEVER
    # A refused permission ends the turn, and is recorded only as a failed tool.
    may_be_last = any(part.state and part.state.status == "error" for part in step.parts)
    return completed if may_be_last else completed + _BETWEEN_STEPS
