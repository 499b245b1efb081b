"""Deciding which episodes a prompt is told of, if any.

Ranks and standardised scores depend on how much is stored. So the decision rests on what means
the same with ten memories as with ten thousand: the cosine, and the share of the prompt's words.
"""

from collections.abc import Callable

import attrs

from memorax.recall.episodes import Episode, Step, episode_around, may_be_told
from memorax.recall.index import Index
from memorax.recall.meaning import MAX_PASSAGES
from memorax.recall.pastes import ends_of, without_library_frames
from memorax.recall.query import Query
from memorax.recall.reversals import reversal_of
from memorax.recall.search import Hit, search
from memorax.recall.standing import is_newer_and_alike, standing_of
from memorax.staleness.judging import CURRENT, Verdict
from memorax.store.memory import Memory

MAX_ITEMS = 3
# Fitted on half of the session benchmark; see `docs/benchmarks.md`.
_THRESHOLD = 0.85
_MARGIN = 0.04
_EPISODES = 5
WORDS_AS_COSINE = 0.7
_PER_POINT = 0.03
_STALE_PENALTY = 0.1
_HITS = 30
_DUPLICATE = 0.93


@attrs.frozen(kw_only=True)
class Choice:
    episode: Episode
    main: Step
    """The turn that gives the item its id: the hit or, if that was rejected, what came of it."""
    hit: Hit
    confidence: float
    verdict: Verdict = CURRENT
    reversed_by: str = ""


def _main_step(episode: Episode, row: int) -> Step | None:
    position = [step.row for step in episode.steps].index(row)
    return next((step for step in episode.steps[position:] if not step.rejected), None)


def _judge(index: Index, query: Query, hit: Hit, hits: list[Hit]) -> Choice | None:
    episode = episode_around(index, hit.row)
    if (main := _main_step(episode, hit.row)) is None:
        return None
    parts, unembedded = [], []
    for step in episode.steps:
        answer = index.passages_for(step.row, query.terms)
        parts += [
            without_library_frames(ends_of(step.memory.user)),
            *step.memory.files,
            *answer.values(),
        ]
        unembedded += [text for n, text in answer.items() if n >= MAX_PASSAGES]
    text = "\n".join(parts)
    coverage = index.coverage(query.terms, text)
    cosines = [each.cosine for each in hits if each.row in episode.rows and each.cosine is not None]
    # Text without vectors has its words to speak for it.
    cosines += [WORDS_AS_COSINE * index.coverage(query.terms, each) for each in unembedded]
    cosine = max(cosines, default=WORDS_AS_COSINE * coverage)
    if not query.is_latin:
        cosine = min(cosine, 1.2 * coverage) + 0.1  # to this model, all such text looks alike
    confidence = (
        cosine
        + 0.5 * coverage
        + 0.2 * episode.substance
        + 0.08 * query.is_question
        - 0.1 * (1 - max(hit.score, 0) / max(hits[0].score, 1e-3))
    )
    if query.error_terms:
        # Errors of one framework all look alike; it has to be this one.
        confidence += 0.25 * (index.coverage(query.error_terms, text) - 0.6)
    confidence += _PER_POINT * max(sum(standing_of(hit, stale=False).values()), 0)
    return Choice(episode=episode, main=main, hit=hit, confidence=confidence)


def candidates(index: Index, query: Query, is_in_context: Callable[[Memory], bool]) -> list[Choice]:
    """Give the episodes that fit well enough to be told."""
    hits = [
        hit
        for hit in search(index, query, _HITS)
        if may_be_told(index, hit.row)
        and not (index.is_filler[hit.row] or hit.memory.notes.managed or is_in_context(hit.memory))
    ]
    judged: list[Choice] = []
    for hit in hits:
        if len(judged) < _EPISODES and not any(hit.row in choice.episode.rows for choice in judged):
            judged += filter(None, [_judge(index, query, hit, hits)])
    fitting = [choice for choice in judged if choice.confidence >= _THRESHOLD]
    # An old answer must not be told while a newer one like it just misses the threshold.
    judged.sort(key=lambda choice: choice.hit.memory.order)
    for n, choice in enumerate(judged if fitting else ()):
        older = (o for o in judged[:n] if is_newer_and_alike(index, query, choice.hit, o.hit))
        confidence = max([choice.confidence, *(o.confidence + 0.001 for o in older)])
        judged[n] = attrs.evolve(choice, confidence=confidence)
    return [choice for choice in judged if choice.confidence >= _THRESHOLD]


def choose(
    index: Index, fitting: list[Choice], is_in_context: Callable[[Memory], bool]
) -> list[Choice]:
    def worth(choice: Choice) -> float:
        return choice.confidence - _STALE_PENALTY * choice.verdict.stale

    ids = {choice.main.memory.id for choice in fitting}
    fitting = [c for c in fitting if ids.isdisjoint(echo.id for echo in c.main.memory.notes.echoes)]
    fitting.sort(key=worth, reverse=True)
    chosen: list[Choice] = []
    for choice in fitting:
        is_close = worth(choice) >= worth(fitting[0]) - _MARGIN
        if is_close and not any(_repeats(index, choice, other) for other in chosen):
            chosen += _with_reversal(index, choice, chosen, is_in_context)
    return chosen[:MAX_ITEMS]


def _repeats(index: Index, choice: Choice, other: Choice) -> bool:
    same_text = (
        choice.main.memory.text == other.main.memory.text
        and choice.main.memory.user == other.main.memory.user
    )
    likeness = index.likeness(choice.main.row, other.main.row) or 0
    return same_text or likeness > _DUPLICATE or bool(choice.episode.rows & other.episode.rows)


def _with_reversal(
    index: Index, choice: Choice, chosen: list[Choice], is_in_context: Callable[[Memory], bool]
) -> list[Choice]:
    row = reversal_of(index, choice.episode)
    if row is None:
        return [choice]
    episode = episode_around(index, row)
    main = _main_step(episode, row)
    if main is None:
        return [choice]
    if is_in_context(main.memory):
        return []
    earlier = attrs.evolve(choice, reversed_by=main.memory.id)
    if any(episode.rows & other.episode.rows for other in chosen):
        return [earlier]
    return [attrs.evolve(choice, episode=episode, main=main, verdict=CURRENT), earlier]
