"""Follow the links between memories."""

from collections.abc import Iterator

import attrs

from memorax.api.records import LinkKind
from memorax.recall.index import Index
from memorax.recall.ranking import Hit, Mask
from memorax.store.memory import Memory

_FOLLOWED_HITS, _LINKS_PER_HIT = 3, 3
_DECAY = 0.2


@attrs.frozen
class Neighbour:
    row: int
    relation: str
    is_incoming: bool


def neighbours(index: Index, memory: Memory) -> Iterator[Neighbour]:
    """Give the memories that this one links to, then those that link to it."""
    for link in memory.notes.links:
        if link.kind is LinkKind.MEMORY:
            row = index.row_of(memory.scope, link.target)
            yield from () if row is None else [Neighbour(row, link.relation, is_incoming=False)]
    for row in index.linking_to(memory.id):
        for link in index.memories[row].notes.links:
            if (link.kind, link.target) == (LinkKind.MEMORY, memory.id):
                yield Neighbour(row, link.relation, is_incoming=True)


def with_linked(index: Index, hits: list[Hit], allowed: Mask | None) -> list[Hit]:
    """Lift what the best hits are linked with to a little below them, found or not."""
    by_row = {hit.row: hit for hit in hits}
    may_show = index.listed if allowed is None else allowed
    for hit in hits[:_FOLLOWED_HITS]:
        score = hit.score - _DECAY * max(abs(hit.score), 1)
        rows = dict.fromkeys(n.row for n in neighbours(index, hit.memory) if may_show[n.row])
        # Of an epic's many tasks, those that the query found too come first.
        for row in sorted(rows, key=lambda row: row not in by_row)[:_LINKS_PER_HIT]:
            unfound = Hit(
                row=row, memory=index.memories[row], score=0, signals={"exact": 0}, cosine=None
            )
            known = by_row.get(row, unfound)
            if known is unfound or known.score < score:
                lift = known.signals.get("link", 0) + score - known.score
                by_row[row] = attrs.evolve(
                    known, score=score, signals=known.signals | {"link": lift}
                )
    return sorted(by_row.values(), key=lambda hit: -hit.score)
