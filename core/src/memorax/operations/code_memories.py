"""Find the memories about files and symbols."""

import asyncio
import heapq
import re
from pathlib import PurePosixPath

import attrs

from memorax.api.records import LinkKind
from memorax.api.request import Caller
from memorax.api.search import Concern, ConcerningRequest, Concerns
from memorax.operations.caller import locate
from memorax.operations.services import Services
from memorax.operations.views import result_of
from memorax.recall.episodes import may_be_told
from memorax.store.memory import COMMIT, Memory

# Unlike a plain word, a name such as this is not said by chance.
_DISTINCTIVE = re.compile(r"\w_\w|[a-z][A-Z]")
_BY_SYMBOL, _BY_NAME, _BY_FILE = 3, 2, 1


class _Matcher:
    def __init__(self, request: ConcerningRequest) -> None:
        self._paths = {PurePosixPath(path).as_posix() for path in request.paths}
        self._homes: dict[str, set[str]] = {}
        for symbol in request.symbols:
            self._homes.setdefault(symbol.name, set()).add(symbol.path)
        names = "|".join(re.escape(name) for name in self._homes if _DISTINCTIVE.search(name))
        self._named = re.compile(rf"\b(?:{names})\b") if names else None

    def reason(self, memory: Memory) -> tuple[int, str]:
        for link in memory.notes.links:
            name = link.target.rpartition(":")[2] if link.kind is LinkKind.SYMBOL else ""
            for spelling in (name, name.rpartition(".")[2]):
                if spelling and link.path in self._homes.get(spelling, ()):
                    return _BY_SYMBOL, spelling
        anchors = memory.notes.anchors
        anchored = {symbol.name: symbol for anchor in anchors for symbol in anchor.symbols}
        for name, symbol in anchored.items():
            if self._homes.get(name, set()).difference(symbol.namesakes):
                return _BY_SYMBOL, name
        for anchor in anchors:
            for name in anchor.names:
                if anchor.path in self._homes.get(name, ()):
                    return _BY_SYMBOL, name
        found = self._named.search(memory.whole_text) if self._named else None
        if found and found[0] not in anchored:
            return _BY_NAME, found[0]
        for path in (*memory.files, *(anchor.path for anchor in anchors)) if self._paths else ():
            folders = (path[:end] for end, letter in enumerate(path) if letter == "/")
            if not self._paths.isdisjoint((path, ".", *folders)):
                return _BY_FILE, path
        return 0, ""


async def concerning(services: Services, caller: Caller, request: ConcerningRequest) -> Concerns:
    """Those about a symbol come first, then those about its file; commits last, newest first."""
    location = await locate(services, caller)
    index, matcher = await services.indexes.of(location.scope), _Matcher(request)

    def best() -> list[tuple[Memory, int, str]]:
        told = (m for row, m in enumerate(list(index.memories)) if may_be_told(index, row))
        reasons = ((m, *matcher.reason(m)) for m in told if not m.notes.document_of)
        return heapq.nlargest(
            request.limit,
            (each for each in reasons if each[1]),
            key=lambda each: (each[0].kind != COMMIT, each[1], each[0].order),
        )

    found = await asyncio.to_thread(best)
    verdicts = await services.inspector.verdicts([memory for memory, _, _ in found], location)
    return Concerns(
        [
            Concern(**attrs.asdict(result_of(memory, rank, verdict), recurse=False), because=why)
            for (memory, rank, why), verdict in zip(found, verdicts, strict=True)
        ]
    )
