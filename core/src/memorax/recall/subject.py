"""What a prompt is about, once its templates and the bulk of its pastes are set aside."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import attrs

from memorax.embedding.encoder import Encoder
from memorax.recall import cues, pastes
from memorax.recall.index import Index
from memorax.recall.query import Query, identifiers_in, query_about
from memorax.text.terms import terms

_OPENING_CHARACTERS = 200
_GIST_CHARACTERS = 400
# Each costs a pass over the memories that hold it.
_MAX_TERMS = 60
_QUESTION_MARK = re.compile(r"[?？](?!\w)")


@attrs.frozen(kw_only=True)
class Subject:
    query: Query
    """Of its opening and its errors."""
    emphasis: Mapping[str, float]
    """How much the prompt stresses each of its most telling terms."""
    size: int
    """How many terms it has in all."""
    specificity: float
    """How seldom the project's requests use its two rarest terms."""
    is_question: bool
    is_chore: bool


def subject_of(index: Index, prompt: str, encoder: Encoder | None) -> Subject:
    reading = pastes.read(prompt)
    prose = index.habits.without_templates(f"{reading.prose}\n{reading.ticket}")
    if not reading.headline and cues.is_small_talk(prose):
        prose = f"{prose}\n{reading.pasted}".strip()  # "fix this": only the paste can tell
    gist = f"{prose[:_GIST_CHARACTERS]}\n{reading.headline}".strip()
    names = identifiers_in(pastes.without_library_frames(reading.pasted))
    counts = Counter(terms("\n".join((prose, reading.headline, reading.frames, *names))))
    query = query_about(gist, reading, encoder)
    if not query.is_familiar:
        # There is a list of stop words for English alone. Elsewhere, their length gives them away.
        counts = Counter(
            {t: n for t, n in counts.items() if len(t) > 3 or not t.islower()} or counts
        )
    opening = set(terms(f"{prose[:_OPENING_CHARACTERS]}\n{reading.headline}"))
    emphasis = {term: 1 + math.log(n) + (term in opening) for term, n in counts.items()}
    telling = sorted(emphasis, key=lambda term: -emphasis[term] * index.rarity(term) ** 2)
    rarest = sorted(map(index.habits.rarity, counts))[-2:]
    is_question = bool(_QUESTION_MARK.search(prose[-300:]) or cues.only_asks(prose[:100]))
    return Subject(
        query=query,
        emphasis={term: emphasis[term] for term in telling[:_MAX_TERMS]},
        size=len(counts),
        specificity=sum(rarest) / max(len(rarest), 1),
        is_question=is_question,
        is_chore=index.habits.is_chore(prompt) and not (is_question or reading.headline),
    )
