"""The trace. It explains, and decides nothing: no failure here fails a hook or a capture."""

import asyncio
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import attrs

from memorax.api.trace import TraceEvent
from memorax.settings.config import TraceConfig, load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store.table import Table, Unwritable, col

_MAX_UNWRITTEN = 10_000


def _schema() -> Any:
    import pyarrow as pa

    lists = dict.fromkeys(("memories", "quoted"), pa.list_(pa.string()))
    types = {"at": pa.timestamp("us", tz="UTC"), **lists}
    return pa.schema([(n, types.get(n, pa.string())) for n in attrs.fields_dict(TraceEvent)])


class Journal:
    def __init__(self, home: Home) -> None:
        self._home = home
        self.table = Table(home.trace, "events", _schema, is_expendable=True)
        self._unwritten: deque[TraceEvent] = deque(maxlen=_MAX_UNWRITTEN)
        # Readers take it too: during a flush, its events are neither here nor in the table.
        self._flushing = asyncio.Lock()

    def record(self, event: TraceEvent) -> None:
        try:
            wanted = load_config(self._home).trace
        except MemoraxError:
            wanted = TraceConfig(text=False)  # the file may have asked for none
        if not wanted.text:
            event = attrs.evolve(event, prompt="", context="")
        if wanted.enabled:
            self._unwritten.append(event)

    async def flush(self) -> None:
        await self.table.ready()
        async with self._flushing:
            if events := list(self._unwritten):
                self._unwritten.clear()
                try:
                    await self.table.append([attrs.asdict(event) for event in events])
                except Unwritable:
                    self._unwritten = deque([*events, *self._unwritten], _MAX_UNWRITTEN)

    async def expire(self, retention: timedelta) -> None:
        await self.table.ready()
        await self.table.delete(col("at") < datetime.now(UTC) - retention)

    async def everything(self) -> list[TraceEvent]:
        return await self.latest(None, "", 0)

    async def remove(self, unwanted: Callable[[TraceEvent], bool]) -> None:
        # By time, never by content: LanceDB keeps the condition of a delete in the clear.
        times = [event.at for event in await self.everything() if unwanted(event)]
        self._unwritten = deque((e for e in self._unwritten if not unwanted(e)), _MAX_UNWRITTEN)
        for start in range(0, len(times), 500):
            await self.table.delete(col("at").isin(times[start : start + 500]))

    async def latest(
        self,
        scope: str | None,
        session: str,
        limit: int,
        *,
        steps: tuple[str, ...] = (),
        before: datetime | None = None,
    ) -> list[TraceEvent]:
        """Give the last events of a scope, with those that have none, oldest first."""

        def is_wanted(event: TraceEvent) -> bool:
            is_here = scope is None or event.scope in (scope, "")
            return (
                (event.session == session if session else is_here)
                and (not steps or event.step in steps)
                and (not before or event.at < before)
            )

        await self.flush()
        where = col("step").isin(list(steps)) if steps else col("step") != ""
        if session:
            where &= col("session") == session
        elif scope is not None:
            where &= col("scope").isin([scope, ""])
        if before:
            where &= col("at") < before.astimezone(UTC)
        # The times alone tell which rows are worth reading, and a page asks every few seconds.
        if limit and len(times := await self.table.columns("at", where=where)) > limit:
            ordered = await asyncio.to_thread(times.sort_by, "at")
            where &= col("at") >= ordered["at"][-limit].as_py()
        return (await self._read(where, is_wanted))[-limit:]

    async def quoting(self, scope: str, memory_id: str) -> list[TraceEvent]:
        """Give the events of a scope that told a memory, oldest first."""
        await self.flush()
        import pyarrow.compute as pc

        where = col("scope") == scope
        told = await self.table.columns("at", "quoted", where=where)
        quoted = told["quoted"].combine_chunks()
        rows = pc.list_parent_indices(quoted).filter(pc.equal(quoted.flatten(), memory_id))
        times = told["at"].take(rows).to_pylist()
        where &= col("at").isin(times) if times else col("scope") != scope
        return await self._read(where, lambda e: e.scope == scope and memory_id in e.quoted)

    async def _read(
        self, where: object, is_wanted: Callable[[TraceEvent], bool]
    ) -> list[TraceEvent]:
        """`is_wanted` does for the events that could not be written what `where` does."""
        async with self._flushing:
            events = [TraceEvent(**row) async for batch in self.table.scan(where) for row in batch]
            events += filter(is_wanted, self._unwritten)
        return sorted(events, key=lambda event: event.at)
