"""Decide what a prompt is told: a quotation when sure, else pointers, else nothing."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping

import attrs
import numpy as np

from memorax.recall import cues
from memorax.recall.episodes import Episode, Step, episode_around, is_rejected_plan, may_be_told
from memorax.recall.evidence import Evidence, gather
from memorax.recall.index import Index
from memorax.recall.ranking import Hit, Mask
from memorax.recall.relevance import Model
from memorax.recall.reversals import is_plain_reversal, reversal_of
from memorax.recall.subject import Subject
from memorax.recall.tie_breaks import is_newer_and_alike, standing_of
from memorax.staleness.verdicts import CURRENT, Verdict
from memorax.store.memory import COMMIT, PLAN, Memory

MAX_QUOTES, MAX_POINTERS = 2, 3
_EPISODES = 5
_DUPLICATE = 0.93
# In log odds, for what the fitted sets have too little of.
_PER_POINT, _SAID_ON_PURPOSE, _STALE = 0.25, 0.7, -0.7
_SECOND_QUOTE, _FURTHER_POINTER = 0.6, 1.2
_NAMES_THE_THING = 0.85
_JUST, _JUST_MISSES = 0.001, 1.0
_FOOTING, _FOOTING_IF_SHORT, _SHORT = (0.35, 0.38), (0.55, 0.46), 7
_COMMIT_COVERAGE, _FEW_TERMS = 0.3, 3


@attrs.frozen(kw_only=True)
class Choice:
    episode: Episode
    main: Step
    """The turn that gives the item its id: the hit or, if that was rejected, what came of it."""
    hit: Hit
    odds: float
    sureness: float
    """The odds by its own text, without those that the rest of its session lends it."""
    verdict: Verdict = CURRENT
    reversed_by: str = ""


def evidence_for(
    index: Index, subject: Subject, context: Mapping[str, float], in_context: Iterable[int]
) -> Iterator[list[Evidence]]:
    """Commits are a pool of their own, so that thousands of them change nothing for the rest."""
    allowed = np.array(index.listed, np.bool_) & np.array(index.is_knowledge, np.bool_)
    allowed[list(in_context)] = False
    commits: Mask = np.zeros(len(allowed), np.bool_)
    commits[np.array(index.of_kind.get(COMMIT, ()), np.intp)] = True
    for pool in (~commits, commits):
        found = gather(index, subject, context, pool, allowed)
        yield [each for each in found if may_be_told(index, each.row)]


def candidates(
    index: Index, subject: Subject, pools: Iterable[list[Evidence]], model: Model, point_from: float
) -> list[Choice]:
    """Give the episodes that deserve at least a pointer."""
    judged: list[Choice] = []
    for pool in pools:
        ranked = sorted(((model.log_odds(e.signals), e) for e in pool), key=lambda pair: -pair[0])
        ranked = [pair for pair in ranked if _has_a_footing(index, subject, pair[1])]
        if ranked and ranked[0][0] + _SAID_ON_PURPOSE + 3 * _PER_POINT >= point_from:
            judged += _with_newer_first(index, subject, _episodes(index, subject, ranked, model))
    # Once the frame is paid for, one more line costs little.
    is_worth_a_frame = any(choice.odds >= point_from for choice in judged)
    if subject.is_chore:  # old reports of it tell nothing, but a rule or a cause does
        judged = [choice for choice in judged if _teaches(choice)]
    return [c for c in judged if is_worth_a_frame and c.odds >= point_from - _FURTHER_POINTER]


def _teaches(choice: Choice) -> bool:
    memory, steps = choice.main.memory, choice.episode.steps
    gives_a_cause = cues.explains(memory.text[:600]) and memory.kind != COMMIT
    return memory.is_saved or any(step.is_correction for step in steps) or bool(gives_a_cause)


def _has_a_footing(index: Index, subject: Subject, evidence: Evidence) -> bool:
    """The odds come from busy projects. In a small one, anything is the nearest to something."""
    coverage, memory = evidence.signals["coverage"], index.memories[evidence.row]
    if memory.kind == COMMIT:
        return coverage >= _COMMIT_COVERAGE and (
            subject.size > _FEW_TERMS or subject.is_question or bool(subject.query.identifiers)
        )
    # In a few words, one that is shared by chance weighs much.
    least_coverage, least_cosine = _FOOTING_IF_SHORT if subject.size <= _SHORT else _FOOTING
    return coverage >= least_coverage or evidence.signals["passage"] >= least_cosine


def _episodes(
    index: Index, subject: Subject, ranked: list[tuple[float, Evidence]], model: Model
) -> list[Choice]:
    judged: list[Choice] = []
    for odds, evidence in ranked:
        same = next((choice for choice in judged if _tells(choice, index, evidence.row)), None)
        is_its_plan = (
            same and same.sureness < same.odds and index.memories[evidence.row].kind == PLAN
        )
        if (is_its_plan or (len(judged) < _EPISODES and not same)) and (
            choice := _choice(index, subject, evidence, odds, model)
        ):
            if same and choice.sureness > same.sureness:
                judged[judged.index(same)] = attrs.evolve(choice, odds=same.odds)
            elif not same:
                judged.append(choice)
    return judged


def _tells(choice: Choice, index: Index, row: int) -> bool:
    """A plan and the turn in which it was approved are one item."""
    memory, own = index.memories[row], choice.hit.memory
    is_pair = own.id == memory.notes.approved_in or memory.id == own.notes.approved_in
    return is_pair or row in choice.episode.rows


def _main_step(episode: Episode, row: int) -> Step | None:
    position = [step.row for step in episode.steps].index(row)
    return next((step for step in episode.steps[position:] if not step.rejected), None)


def _choice(
    index: Index, subject: Subject, evidence: Evidence, odds: float, model: Model
) -> Choice | None:
    episode, signals = episode_around(index, evidence.row), evidence.signals
    if (main := _main_step(episode, evidence.row)) is None:
        return None
    memory = index.memories[evidence.row]
    if is_rejected_plan(index, memory):
        return None
    cosine = signals["passage"] if index.embedded[evidence.row] else None
    hit = Hit(row=evidence.row, memory=memory, score=odds, signals={"exact": 0}, cosine=cosine)
    is_decided = memory.is_saved or (memory.kind == PLAN and subject.is_question)
    odds += _SAID_ON_PURPOSE * (is_decided or any(step.is_correction for step in episode.steps))
    odds += _PER_POINT * max(sum(standing_of(hit, stale=False).values()), 0)
    sureness = odds - model.weights["session"] * signals["session"]
    if memory.kind == COMMIT and not _names_the_thing(subject, memory, signals["coverage"]):
        sureness = -math.inf
    return Choice(episode=episode, main=main, hit=hit, odds=odds, sureness=sureness)


def _names_the_thing(subject: Subject, commit: Memory, coverage: float) -> bool:
    """A subject line that repeats an everyday request tells nothing."""
    spelled = "\n".join((commit.text, commit.source.commit, *commit.files))
    has_the_name = any(name in spelled for name in subject.query.identifiers)
    explains = subject.is_question and "\n" in commit.text
    return coverage >= _NAMES_THE_THING and (has_the_name or explains)


def _with_newer_first(index: Index, subject: Subject, judged: list[Choice]) -> list[Choice]:
    """An old answer must not be told while a newer one like it just misses the threshold."""
    judged = sorted(judged, key=lambda choice: choice.hit.memory.order)
    for n, choice in enumerate(judged):
        alike = [
            older
            for older in judged[:n]
            if (choice.hit.memory.is_saved or older.odds - choice.odds < _JUST_MISSES)
            and is_newer_and_alike(index, subject.query, choice.hit, older.hit)
        ]
        odds = max([choice.odds, *(older.odds + _JUST for older in alike)])
        sureness = max([choice.sureness, *(older.sureness + _JUST for older in alike)])
        judged[n] = attrs.evolve(choice, odds=odds, sureness=sureness)
    return judged


def choose(
    index: Index, fitting: list[Choice], sure_from: float, in_context: Container[int]
) -> tuple[list[Choice], list[Choice]]:
    """Give those to quote, and those to point to."""

    def rank(choice: Choice) -> tuple[bool, float]:
        return choice.hit.memory.kind == COMMIT, -choice.odds - _STALE * choice.verdict.stale

    ids = {choice.main.memory.id for choice in fitting}
    fitting = [c for c in fitting if ids.isdisjoint(echo.id for echo in c.main.memory.notes.echoes)]
    fitting = _distinct(index, sorted(fitting, key=rank))
    sure = [choice for choice in fitting if choice.sureness >= sure_from][:MAX_QUOTES]
    quoted: list[Choice] = []
    doubted: list[Choice] = []
    for choice in sure:
        if rank(choice)[1] > rank(sure[0])[1] + _SECOND_QUOTE:
            break
        later = _later_word(index, choice)
        if later is None:
            quoted.append(choice)
        elif later.main.row in in_context:
            fitting.remove(choice)
        elif is_plain_reversal(index, choice.episode, later.hit.memory):
            quoted += [later, attrs.evolve(choice, reversed_by=later.main.memory.id)]
        elif choice.hit.memory.kind == PLAN:
            quoted.append(choice)  # of all that a plan names, something is always dropped
        else:
            doubted += [later, choice]
    told = _distinct(index, [*quoted, *doubted, *fitting])
    count = len(_distinct(index, quoted))
    return told[:count], told[count:][:MAX_POINTERS]


def _later_word(index: Index, choice: Choice) -> Choice | None:
    """Give what may take a choice back."""
    if (row := reversal_of(index, choice.episode)) is None:
        return None
    episode = episode_around(index, row)
    if (main := _main_step(episode, row)) is None:
        return None
    hit = attrs.evolve(choice.hit, row=row, memory=index.memories[row])
    return attrs.evolve(choice, episode=episode, main=main, hit=hit, verdict=CURRENT)


def _distinct(index: Index, choices: list[Choice]) -> list[Choice]:
    kept: list[Choice] = []
    for choice in choices:
        if not any(_repeats(index, choice, other) for other in kept):
            kept.append(choice)
    return kept


def _repeats(index: Index, choice: Choice, other: Choice) -> bool:
    def said(memory: Memory) -> tuple[str, str]:
        return memory.user, memory.text

    likeness = index.likeness(choice.main.row, other.main.row) or 0
    is_same = said(choice.main.memory) == said(other.main.memory) or likeness > _DUPLICATE
    is_reversed = choice.reversed_by == other.main.memory.id
    return not is_reversed and (is_same or bool(choice.episode.rows & other.episode.rows))
