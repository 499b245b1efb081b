"""A memory in one line: enough for an agent to decide whether to open it."""

import re

from memorax.recall import cues
from memorax.recall.index import Index
from memorax.recall.lines import cut, inert, main_files, users_words, without_orders
from memorax.recall.selection import Choice
from memorax.recall.subject import Subject
from memorax.recall.terms import terms

_TITLE_CHARACTERS = 60
_LEAST_TERMS = 3
_MARKUP = re.compile(r"(?m)^[#>*\s-]+|\*\*")


def pointer(index: Index, subject: Subject, choice: Choice) -> str:
    memory = choice.main.memory
    remarks = [*memory.labels, *["stale"] * choice.verdict.stale]
    remarks += [f"may be reversed by {choice.reversed_by}"] * bool(choice.reversed_by)
    remarks += [f"shared by {memory.source.author}"] * bool(memory.source.author)
    title = cut(inert(_title(index, choice)), _TITLE_CHARACTERS)
    files = main_files(
        [memory, *(step.memory for step in choice.episode.standing)], subject.emphasis
    )
    parts = (memory.id, f"{memory.created_at:%Y-%m-%d}", *remarks, title, files)
    return f"- {cut(inert(' · '.join(filter(None, parts))), 400)}\n"


def _title(index: Index, choice: Choice) -> str:
    """The plan, or the latest request that is more than "go ahead", or else the answer's start."""
    memory, steps = choice.hit.memory, choice.episode.steps
    session = (index.memories[row] for row in index.threads.members.get(memory.source.session, ()))
    plan = next((other for other in session if other.notes.approved_in == memory.id), None)
    earlier = [step.memory for step in reversed(steps) if step.memory.order <= memory.order]
    for request in (users_words(turn, index.habits) for turn in ([] if plan else earlier)):
        if len(terms(request)) >= _LEAST_TERMS and not cues.is_small_talk(request):
            return request
    opening = (plan or choice.main.memory).text[:400]
    return without_orders(_MARKUP.sub("", opening))
