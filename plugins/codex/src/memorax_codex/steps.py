"""The step classes: what a transcript's line means for a turn, in any version of Codex."""

from collections.abc import Mapping
from datetime import datetime

import attrs

from memorax import sdk


@attrs.frozen
class Inherited:
    """History copied from this session follows."""

    session: str


@attrs.frozen
class Started:
    at: datetime | None
    mode: str | None
    trigger: str | None


@attrs.frozen
class Prompted:
    text: str


@attrs.frozen
class Delegated:
    """Another thread sent a task."""

    text: str


@attrs.frozen
class GoalSet:
    objective: str


@attrs.frozen
class GoalPursued:
    objective: str
    """Empty where Codex does not repeat it."""


@attrs.frozen
class ReviewBegan:
    request: str


@attrs.frozen
class ReviewEnded:
    findings: str | None
    """None if the review was interrupted."""


@attrs.frozen
class Answered:
    text: str
    phase: str | None
    """Some providers send none, so their remarks between tool calls look like answers."""


@attrs.frozen
class Planned:
    text: str


@attrs.frozen
class Repeated:
    """The model's own copy of a step, which can stand in for a damaged line."""

    step: Prompted | Planned


@attrs.frozen
class ShellCall:
    """It starts a command, or polls the process of one that was left running."""

    command: str = ""
    process: str | None = None
    is_scripted: bool = False
    """It was made from the model's JavaScript."""
    bare_wait_ms: int | None = None
    """If the script prints the output alone, how long the call waits for the command."""


@attrs.frozen
class Called:
    call: str | None
    questions: Mapping[str, str] = attrs.field(factory=dict)
    """By id, what the tool asks the user, except for secrets."""
    shell: ShellCall | None = None


@attrs.frozen
class Returned:
    """What the model was told of a call, which is all that older versions keep of a command."""

    call: str
    text: str


@attrs.frozen
class Ran:
    """Codex's own record of a command."""

    call: str | None
    command: str
    run: sdk.ShellRun | None
    """None if it did not come to its own end."""
    files: tuple[str, ...] = ()
    """Those that it reads."""


@attrs.frozen
class Replied:
    call: str | None
    answers: Mapping[str, str]
    """By the id of the question."""


@attrs.frozen
class Verified:
    """Codex's note of answers, which is all there is when the call was not recorded."""

    call: str | None
    answers: Mapping[str, str]
    """By the text of the question."""


@attrs.frozen
class Declined:
    tool: str


@attrs.frozen
class Edited:
    files: tuple[str, ...]


@attrs.frozen
class Patched:
    """The patch tool's own report, which is all that older versions keep of an edit."""

    files: tuple[str, ...]


@attrs.frozen
class SentBack:
    """A Stop hook made the agent go on."""


@attrs.frozen
class Ended:
    failed: bool
    answer: str = ""


@attrs.frozen
class RolledBack:
    turns: int


@attrs.frozen
class Damaged:
    may_be_event: bool
    """Whether the line could have been a prompt or an answer."""


Step = (
    Inherited
    | Started
    | Prompted
    | Delegated
    | GoalSet
    | GoalPursued
    | ReviewBegan
    | ReviewEnded
    | Answered
    | Planned
    | Repeated
    | Called
    | Returned
    | Ran
    | Replied
    | Verified
    | Declined
    | Edited
    | Patched
    | SentBack
    | Ended
    | RolledBack
    | Damaged
)


@attrs.frozen
class Entry:
    """A step, and where its line stands."""

    step: Step
    turn: str | None = None
    written: datetime | None = None
    ordinal: int | None = None
