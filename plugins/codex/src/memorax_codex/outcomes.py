"""Decide what is stored for each turn, given the user's decisions and rewinds after it.

A plan is its turn's answer until the user approves it, with Codex's buttons or "implement the
plan". One that a later plan replaces is dropped.
"""

import attrs

from memorax import sdk
from memorax_codex import copies, timeline
from memorax_codex.draft import Draft
from memorax_codex.timeline import Timeline
from memorax_codex.transcript import Header

_REPLACED = "[Proposed a plan, which a later one replaced.]"


@attrs.define
class Outcome:
    draft: Draft
    header: Header
    announced: str | None = None
    """The digest of the answer, if a Stop hook just gave it."""
    rewound: bool = False
    refuses: str = ""
    """What the user turned down with this turn's prompt."""
    undoes: tuple[str, ...] = ()
    plans: tuple[str, ...] = ()
    plan_is_decided: bool = False
    decides: "Outcome | None" = None
    """The earlier turn whose plan this one approves or replaces."""

    @property
    def id(self) -> str:
        draft = self.draft
        if draft.name is None:
            # Neither a position nor a time would survive a damaged line and a fork.
            words = [prompt.words for prompt in draft.said]
            text = "\0".join((*words, *draft.answers(complete=True)))
            return f"{draft.origin}:{sdk.digest(text)[:16]}"
        # Only a UUID is sure to be unique beyond its session.
        return draft.name if timeline.as_uuid(draft.name) else f"{self.header.session}:{draft.name}"

    def turn(self) -> sdk.Turn | sdk.Skipped:
        draft = self.draft
        if self.rewound:
            return sdk.Skipped(sdk.SkipReason.ROLLED_BACK)
        if not (words := [prompt.words for prompt in draft.said]):
            reason = sdk.SkipReason.IRRELEVANT if draft.is_heartbeat else sdk.SkipReason.NO_PROMPT
            return sdk.Skipped(reason)
        if self.refuses:
            words[0] = sdk.refusal_of(self.refuses, words[0])
        complete = draft.is_complete(self.announced)
        answers = draft.answers(complete=complete)
        if complete and draft.plan and not self.plan_is_decided:
            answers.append(draft.plan)
        elif complete and draft.plan and not (answers or draft.plan in self.plans):
            answers.append(_REPLACED)
        # A copy breaks off at every notice and compaction, so it cannot prove a turn unfinished.
        if copies.is_copy(draft.name) and not answers:
            return sdk.Skipped(sdk.SkipReason.NO_ANSWER)
        trigger = draft.start.trigger if draft.start else None
        return sdk.Turn(
            id=self.id,
            user="\n\n".join(words),
            assistant="\n\n".join(answers),
            at=draft.at,
            files=draft.files,
            unfinished=not (answers or draft.plan in self.plans),
            plans=self.plans,
            steps=draft.work.in_order(),
            undoes=self.undoes,
            # A session can be resumed the other way, so the turn's own trigger goes first.
            headless=trigger == "exec" or (trigger != "user" and self.header.is_headless),
            copied=copies.is_copy(draft.name),
        )


def of(turns: Timeline, header: Header) -> list[Outcome]:
    outcomes = [Outcome(draft, header, rewound=draft in turns.rewound) for draft in turns.drafts]
    spoken = [outcome for outcome in outcomes if outcome.draft.said]
    _note_rewinds(spoken)
    _note_decisions([outcome for outcome in spoken if not outcome.rewound])
    return outcomes


def _note_rewinds(outcomes: list[Outcome]) -> None:
    standing = {outcome.id for outcome in outcomes if not outcome.rewound}
    undone: list[str] = []
    for outcome in outcomes:
        if not outcome.rewound:
            outcome.undoes, undone = tuple(undone), []
        elif outcome.id not in standing:
            undone.append(outcome.id)


def _note_decisions(outcomes: list[Outcome]) -> None:
    proposer: Outcome | None = None
    previous: Outcome | None = None
    for outcome in outcomes:
        draft, prompt = outcome.draft, outcome.draft.said[0]
        # Refusing a tool ends the turn, and Codex asks what to do differently.
        if previous and previous.draft.failed and draft.prompted and not draft.review:
            outcome.refuses = previous.draft.declined
        approves = prompt.approves and not draft.is_planning
        if approves and prompt.plan:
            outcome.plans = (prompt.plan,)
        if proposer and (approves or draft.plan):
            proposer.plan_is_decided, outcome.decides = True, proposer
            if approves and sdk.digest(prompt.plan) in map(sdk.digest, ("", proposer.draft.plan)):
                proposer.plans = (*proposer.plans, proposer.draft.plan)
                # A prompt that quotes the plan carries it too, so that erasing either turn counts.
                outcome.plans = (proposer.draft.plan,) if prompt.plan else ()
            elif not approves and proposer is previous:
                outcome.refuses = "the plan"
        # A plan stays on offer while the user stays in plan mode.
        proposer = outcome if draft.plan else proposer if draft.is_planning else None
        previous = outcome
