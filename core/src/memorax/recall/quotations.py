"""Episodes as quotations: the passages that answer a prompt, with the requests that led to them."""

import attrs

from memorax.recall import cues, memory_vectors
from memorax.recall.episodes import Step
from memorax.recall.index import Index
from memorax.recall.lines import inert, main_files, users_words, without_orders
from memorax.recall.query import Query
from memorax.recall.selection import Choice
from memorax.recall.subject import Subject
from memorax.store.memory import PLAN
from memorax.text.display import cut
from memorax.text.passages import sentences

_MAX_ITEM = 1100
_MAX_STEPS = 3
_LEAST_EXCERPT = 80
_GAP = " … "
_LABELS = len("> User: \n> Agent: \n")
_REJECTED = "(That answer was rejected, and is left out.)\n"


@attrs.frozen
class _Passage:
    step: int
    position: int
    text: str
    worth: float


def _passages(index: Index, query: Query, step: Step, number: int, is_main: bool) -> list[_Passage]:
    texts = index.passages_for(step.row, query.terms)
    cosines = []
    if query.vector is not None:
        cosines = memory_vectors.passage_cosines(index.vectors[step.row], query.vector).tolist()
    found = []
    for position, text in texts.items():
        worth = index.coverage(query.terms, text) + 0.2 * is_main
        worth += cosines[position] if position < len(cosines) else 0.3
        # What was found, and decided, is usually said last and echoes the question least.
        heading = text.partition("\n")[0]
        worth += 0.6 * bool(heading[:1] in "#*" and cues.concludes(heading[:60]))
        worth += 0.25 * (position == max(texts)) + 0.15 * bool(cues.explains(text))
        found.append(_Passage(number, position, text, worth))
    return found


def _fitted(index: Index, query: Query, text: str, room: int) -> str:
    """Cut a passage, beginning at its best sentence if that would be lost."""
    parts = [inert(sentence) for sentence in sentences(text)]
    best = max(range(len(parts)), key=lambda n: index.coverage(query.terms, parts[n]))
    start = 0
    while start < best and len(" ".join(parts[start : best + 1])) > room - 1:
        start += 1
    return cut("…" * bool(start) + " ".join(parts[start:]), room)


def _excerpts(
    index: Index, query: Query, choice: Choice, steps: list[Step], room: int
) -> list[str]:
    offered = [
        passage
        for number, step in enumerate(steps)
        if not step.rejected
        for passage in _passages(index, query, step, number, step is choice.main)
    ]
    taken: list[_Passage] = []
    offered.sort(key=lambda passage: -passage.worth)
    # The best of the main turn and of the last come first: how it ended must not be crowded out.
    main = steps.index(choice.main)
    leads = [next((p for p in offered if p.step == step), None) for step in (main, len(steps) - 1)]
    for passage in dict.fromkeys(filter(None, (*leads, *offered))):
        memory = steps[passage.step].memory
        # A line of a conversation may be the user's; a fact was saved in order to hold.
        is_talk = not memory.user and memory.source.session
        text = without_orders(passage.text) if is_talk else passage.text
        left = room - len(_GAP)
        if not taken and main != len(steps) - 1:
            left = max(left * 2 // 3, min(left, _LEAST_EXCERPT))
        if left < _LEAST_EXCERPT:
            break
        if text and (len(text) <= left or len(taken) < 2):
            taken.append(attrs.evolve(passage, text=_fitted(index, query, text, left)))
            room -= len(_GAP) + len(taken[-1].text)
    excerpts, last = [""] * len(steps), [-1] * len(steps)
    for passage in sorted(taken, key=lambda passage: passage.position):
        is_next = passage.position == last[passage.step] + 1
        excerpts[passage.step] += (" " if is_next else _GAP) + passage.text
        last[passage.step] = passage.position
    return [excerpt.strip() for excerpt in excerpts]


def _steps_to_show(choice: Choice) -> list[Step]:
    """Give the request, the main turn and the last ones."""
    steps = choice.episode.steps
    by_need = [choice.main, steps[-1], steps[0], *(s for s in reversed(steps) if not s.rejected)]
    wanted = list(dict.fromkeys(step.row for step in by_need))[:_MAX_STEPS]
    return [step for step in steps if step.row in wanted]


def _item(index: Index, subject: Subject, choice: Choice, room: int) -> str:
    memory = choice.main.memory
    origin = (memory.id, f"{memory.created_at:%Y-%m-%d}", memory.source.client or memory.kind)
    remarks = [
        *["approved plan"] * (memory.kind == PLAN),
        *memory.labels,
        *memory.authorship,
        *choice.verdict.remarks,
        *[f"may be reversed by {choice.reversed_by}"] * bool(choice.reversed_by),
        *filter(None, [main_files([memory], subject.emphasis)]),
    ]
    heading = f"\n[{cut(inert(' · '.join((*origin, *remarks))), 300)}]\n"
    steps = _steps_to_show(choice)
    asked = [cut(users_words(step.memory, index.habits), room // 6) for step in steps]
    fixed = sum(
        len(words) + _LABELS + len(_REJECTED) * s.rejected
        for words, s in zip(asked, steps, strict=True)
    )
    excerpts = _excerpts(index, subject.query, choice, steps, room - len(heading) - fixed)
    lines = []
    for step, words, excerpt in zip(steps, asked, excerpts, strict=True):
        if words:
            lines.append(f"> User: {words}\n")
        if excerpt:
            lines.append(f"> Agent: {excerpt}\n" if step.memory.user else f"> {excerpt}\n")
        elif step.rejected:
            lines.append(_REJECTED)
    return heading + "".join(lines) if any(excerpts) else ""


def quote(
    index: Index, subject: Subject, choices: list[Choice], room: int
) -> tuple[str, list[Choice]]:
    """Give at most `room` characters, and the choices that they hold."""
    items = []
    for done, choice in enumerate(choices):
        # The best gets half as much again as each that follows.
        share = int(room * 1.5 / (len(choices) - done + 0.5))
        if item := _item(index, subject, choice, min(share, _MAX_ITEM)):
            items.append((item, choice))
            room -= len(item)
    return "".join(item for item, _ in items), [choice for _, choice in items]
