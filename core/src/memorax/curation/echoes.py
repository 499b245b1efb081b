"""Find the answers that only repeat what they were shown. They must not outlive their source."""

from collections.abc import Sequence

from memorax.curation.changes import noted
from memorax.recall import cues, pastes
from memorax.recall.index import echo_of
from memorax.store.memory import Memory
from memorax.text.terms import terms

_MAX_ANSWER_CHARACTERS = 3000
_NEW_SHARE = 0.35
# What an agent says when it passes on a memory.
_CREDIT = frozenset(
    terms(
        """according based earlier previous past prior session note memory recall remember mention
        record discuss decide said say told yes currently use call name still per"""
    )
)


def with_echoes(turn: Memory, shown: Sequence[Memory]) -> Memory:
    if not shown:
        return turn
    echoes = dict.fromkeys(
        echo
        for source in _restated(turn, shown)
        for echo in (echo_of(source), *source.notes.echoes)
    )
    return noted(turn, shown=tuple(memory.id for memory in shown), echoes=tuple(echoes))


def _restated(turn: Memory, shown: Sequence[Memory]) -> list[Memory]:
    if turn.files or len(turn.text) > _MAX_ANSWER_CHARACTERS:
        return []
    request = pastes.read(turn.user).gist
    asked, answer = set(terms(request)), set(terms(turn.text)) - _CREDIT
    told = [set(terms(" ".join((*m.labels, pastes.ends_of(m.whole_text))))) for m in shown]
    new = answer.difference(asked, *told)
    # A statement by the user, a new figure or a denial is news, however few the words.
    user_tells = not cues.only_asks(request) and bool(asked.difference(_CREDIT, *told))
    is_news = any(term in ("no", "not") or any(map(str.isdigit, term)) for term in new)
    if user_tells or is_news or len(new) > max(_NEW_SHARE * len(answer), 1):
        return []
    borrowed = [len((answer - asked or answer) & words) for words in told]
    return [
        memory for memory, n in zip(shown, borrowed, strict=True) if n and 2 * n > max(borrowed)
    ]
