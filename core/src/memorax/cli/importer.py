"""Feeding an import to the backend. Reading happens here, so the backend stays free for prompts."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import attrs

from memorax import sdk
from memorax.capture.records import Record
from memorax.cli.output import counted, warn
from memorax.cli.progress import progress_bar
from memorax.connection.calls import Json, call
from memorax.plugins.adapter import Adapter
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_BATCH_ITEMS = 200
_BATCH_CHARACTERS = 2_000_000
_STALL_SECONDS = 120


@attrs.define
class Importer:
    home: Home
    outcomes: Counter[str] = attrs.field(factory=Counter)
    scopes: set[str] = attrs.field(factory=set)
    damaged: list[sdk.Damaged] = attrs.field(factory=list)
    withheld: int = 0

    def records(self, records: list[Record], *, own_scopes: bool = False) -> None:
        with progress_bar("Storing", len(records)) as show:
            for batch in _batches(records):
                request = {"cwd": os.getcwd(), "records": batch, "own_scopes": own_scopes}
                self._send("import-records", request)
                show(self.outcomes.total())

    def sessions(self, sessions: Iterable[tuple[Adapter, sdk.PastSession]], into: str = "") -> None:
        # Oldest first, so that a turn belongs to its own session rather than to a fork.
        ordered = sorted(sessions, key=lambda pair: pair[1].updated_at)
        with progress_bar("Reading past sessions", len(ordered)) as show:
            for done, (adapter, session) in enumerate(ordered, 1):
                self._session(adapter, session, into)
                show(done)

    def wait_for_vectors(self) -> None:
        def missing() -> int:
            return int(
                call(self.home, "progress", {"scopes": list(self.scopes)})["missing_vectors"]
            )

        total = left = missing()
        last_change = time.monotonic()
        with progress_bar("Embedding", total) as show:
            while left:
                time.sleep(0.05 if total < _BATCH_ITEMS else 0.5)
                if (now_left := missing()) != left:
                    left, last_change = now_left, time.monotonic()
                elif time.monotonic() - last_change > _STALL_SECONDS:
                    raise MemoraxError(
                        "all text is stored, but embedding has stalled.", "see `memorax logs`."
                    )
                show(total - left)

    def summary(self) -> str:
        parts = [f"Imported {counted(self.outcomes['stored'], 'memory', 'memories')}"]
        if replaced := self.outcomes["replaced"]:
            parts.append(f"{replaced:,} updated (the earlier text stays in their history)")
        if unchanged := self.outcomes["unchanged"]:
            parts.append(f"{unchanged:,} already known")
        if self.withheld:
            parts.append(f"{counted(self.withheld, 'session')} left out by project rules")
        if self.damaged:
            parts.append(f"{counted(len(self.damaged), 'record')} could not be read")
        return "; ".join(parts) + "."

    def _session(self, adapter: Adapter, session: sdk.PastSession, into: str) -> None:
        try:
            turns = [t for t in adapter.history(session) if isinstance(t, sdk.Turn)]
        except MemoraxError as error:
            return self.report([sdk.Damaged(record=session.record, cause=str(error))])
        about = {"client": adapter.client.id, "session": session.id, "into": into}
        about["session_folder"] = str(session.cwd or "")
        for batch in _batches(turns):
            self._send("import-turns", {**about, "turns": batch})

    def report(self, records: Iterable[sdk.Damaged]) -> None:
        for damaged in records:
            self.damaged.append(damaged)
            warn("warning", f"{damaged.record} was left out: {damaged.cause}")

    def _send(self, operation: str, request: Json) -> None:
        response = call(self.home, operation, request)
        self.outcomes.update(response["outcomes"])
        self.scopes.update(response["scopes"])
        self.withheld += response["withheld"]


def _batches(items: Sequence[Record | sdk.Turn]) -> Iterator[list[object]]:
    batch: list[object] = []
    size = 0
    for item in items:
        batch.append(codec.converter.unstructure(item))
        size += len(str(batch[-1]))
        if len(batch) == _BATCH_ITEMS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
