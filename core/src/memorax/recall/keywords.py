"""A keyword index that can rest on a snapshot."""

import marshal
from array import array
from collections.abc import Sequence

from memorax.store.lazy_list import joined
from memorax.store.snapshots import Snapshot
from memorax.text.bm25 import KeywordIndex


class Keywords(KeywordIndex):
    """A term's rows are copied out of the snapshot only when a new row has it too."""

    def __init__(self, *, k1: float, b: float) -> None:
        super().__init__(k1=k1, b=b)
        self._numbers: dict[str, int] = {}
        self._stored, self._bounds = memoryview(b""), memoryview(b"")

    def _pairs(self, term: str) -> Sequence[int]:
        if term in self._postings or (number := self._numbers.get(term)) is None:
            return self._postings.get(term, ())
        return self._stored[self._bounds[number] : self._bounds[number + 1]].cast("i")

    def sections(self, name: str) -> dict[str, list[bytes]]:
        terms = [*(self._numbers | self._postings)]
        pairs, bounds = joined(array("i", self._pairs(term)).tobytes() for term in terms)
        numbers = {term: number for number, term in enumerate(terms)}
        head = marshal.dumps((numbers, self._lengths.tobytes(), self.norms.tobytes()))
        return {name: [head], f"{name} pairs": [pairs], f"{name} bounds": [bounds]}

    def rest_on(self, snapshot: Snapshot, name: str) -> None:
        self._numbers, lengths, norms = snapshot.value(name)
        self._lengths, self.norms = array("f", lengths), array("f", norms)
        self._stored, self._bounds = snapshot[f"{name} pairs"], snapshot[f"{name} bounds"].cast("q")
