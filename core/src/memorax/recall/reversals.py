"""Find the later memory that takes a decision back."""

import itertools
import re

import numpy as np

from memorax.recall import cues
from memorax.recall.episodes import Episode, may_be_told
from memorax.recall.index import Index
from memorax.store.memory import Memory
from memorax.text.passages import sentences
from memorax.text.terms import terms

_CANDIDATES = 6
_SAME_SUBJECT = 0.5
_TELLING_RARITY = 0.55
_TELLING_TERMS = 40
_READ_CHARACTERS = 4000
_OBJECT_CHARACTERS = 50
# In "replaced X with Y", only X is dropped.
_END_OF_OBJECT = re.compile(r"\b(?:with|by|for|to|and|in|so|because)\b|[,;:(]")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )(?:[A-Z]\w+ ?)+")


def reversal_of(index: Index, episode: Episode) -> int | None:
    """Give a later row on the same subject that says it drops something that this one names."""
    text = " ".join(step.memory.whole_text[:_READ_CHARACTERS] for step in episode.standing)
    telling = {term for term in set(terms(text)) if index.rarity(term) > _TELLING_RARITY}
    shared = [term for term in telling if index.words.holders(term) > 1]
    closeness = index.words.scores(
        sorted(shared, key=lambda t: (index.rarity(t), t))[-_TELLING_TERMS:]
    )
    closeness *= np.array(index.time) > index.time[episode.steps[-1].row]
    rows = np.flatnonzero(closeness * np.array(index.listed, np.bool_))
    for row in rows[np.argsort(-closeness[rows])[:_CANDIDATES]].tolist():
        if not may_be_told(index, row) or index.memories[row].notes.managed:
            continue
        # "Yes, rip it out" has its subject in the turn before.
        told = (row, *itertools.islice(index.threads.before(row), 1))
        likenesses = (
            index.likeness(episode.standing[0].row, r) for r in told if r not in episode.rows
        )
        is_related = any(x is None or x > _SAME_SUBJECT for x in likenesses)
        if is_related and not index.is_filler[row] and takes_back(index.memories[row], telling):
            return int(row)
    return None


def is_plain_reversal(index: Index, earlier: Episode, later: Memory) -> bool:
    """Whether it drops something that the earlier chose by name.

    Work on one area removes and replaces code all the time, so anything less proves nothing.
    """
    is_saved = earlier.steps[0].memory.is_saved
    texts = (step.memory.text[:_READ_CHARACTERS] for step in earlier.standing)
    choices = (each for text in texts for each in sentences(text) if is_saved or cues.chooses(each))
    names = {term for each in choices for term in terms(" ".join(_names_in(each)))}
    return takes_back(later, {name for name in names if index.rarity(name) > _TELLING_RARITY})


def _names_in(choice: str) -> list[str]:
    cue = cues.chooses(choice)
    chosen = cue.string[cue.end() :].split()[:1] if cue else []
    return [*chosen, *_PROPER_NAME.findall(choice)]


def takes_back(memory: Memory, names: set[str]) -> bool:
    return any(_drops(each, names) for each in sentences(memory.whole_text[-_READ_CHARACTERS:]))


def _drops(sentence: str, names: set[str]) -> bool:
    if cue := cues.drops_what_follows(sentence):
        dropped = _END_OF_OBJECT.split(cue.string[cue.end() :][:_OBJECT_CHARACTERS])[0]
    elif cue := cues.drops_what_precedes(sentence):
        dropped = cue.string[: cue.start()][-_OBJECT_CHARACTERS:]
    else:
        return False
    return not names.isdisjoint(terms(dropped))
