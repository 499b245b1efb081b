"""One sync pass: note local changes, then exchange them with the store."""

import contextlib
import itertools
import time
from collections.abc import Sequence

import attrs

from memorax import sdk
from memorax.builtin.team import membership
from memorax.builtin.team.content import Content, look_up
from memorax.builtin.team.ledger import Choice, Entry, Ledger, open_ledger, pass_lock
from memorax.builtin.team.merge_plan import Case, Plan, after_writing, plan
from memorax.builtin.team.rows import Cells, Row
from memorax.builtin.team.store import KEEP_VERSIONS, Store

POLL_SECONDS = 30
_BATCH = 200
_ROUNDS = 5
_WRITES_PER_COMPACTION = 50


def run_pass(host: sdk.HomeHost) -> float | None:
    with pass_lock(host):
        if not (member := membership.read(host)):
            return None
        with open_ledger(host) as ledger:
            return _Pass(host.outward(), member, ledger).run()


@attrs.define
class _Pass:
    host: sdk.HomeHost
    member: membership.Membership
    ledger: Ledger
    open_scopes: set[str] = attrs.field(factory=set)
    """Only in these does anything new leave or arrive."""
    closed_scopes: set[str] = attrs.field(factory=set)

    def run(self) -> float:
        requests, before = self.ledger.requests(), self.ledger.progress()
        wait = before.tried_at + POLL_SECONDS - time.time()
        try:
            self._read_rules()
            self._note_changes()
            is_urgent = requests != before.answered or (self.ledger.due() and not before.error)
            if 0 < wait <= POLL_SECONDS and not is_urgent:
                return wait
            store = Store.open(self.member, membership.read_keys(self.host, self.member))
            self._exchange(store)
            self._compact(store)
        except Exception as error:
            cause = self.host.clean(str(error)) if isinstance(error, sdk.Refusal) else str(error)
            self._note(error=cause or type(error).__name__, tried_at=time.time(), answered=requests)
            if not isinstance(error, sdk.Refusal):
                raise
        else:
            self._note(error="", synced_at=time.time(), tried_at=time.time(), answered=requests)
        return POLL_SECONDS

    def _note(self, **changes: float | str | tuple[str, ...]) -> None:
        self.ledger.note(attrs.evolve(self.ledger.progress(), **changes))  # type: ignore[arg-type]

    def _read_rules(self) -> None:
        scopes = self.host.scopes()
        self.open_scopes = {scope.id for scope in scopes if scope.remote}
        # A project that is merely unknown, as after the loss of `scopes.json`, only pauses.
        self.closed_scopes = {scope.id for scope in scopes if scope.is_closed}
        followed = {*self.ledger.scopes(), *self.ledger.whole_scopes()} & self.closed_scopes
        for scope in followed:
            self.ledger.unshare_scope(scope)
        if not followed <= (unread := set(self.ledger.progress().unread)):
            self._note(unread=tuple(unread | followed))

    def _note_changes(self) -> None:
        unread = set(self.ledger.progress().unread)
        if opened := unread & self.open_scopes:
            for page in self.host.follow(0, sorted(opened)):
                self._mark(page)
            self._note(unread=tuple(unread - opened))
        for scope, is_listed in self.ledger.whole_scopes().items():
            if not is_listed:
                for page in self.host.follow(0, [scope]):
                    self._mark(page)
                self.ledger.note_listed(scope)
        cursor = self.ledger.progress().cursor
        if scopes := sorted({*self.ledger.scopes(), *self.ledger.whole_scopes()}):
            for page in self.host.follow(cursor, scopes):
                self._mark(page)
                if page.cursor != cursor:
                    self._note(cursor=page.cursor)

    def _mark(self, page: sdk.Changes) -> None:
        whole = self.ledger.whole_scopes()

        def matters(change: sdk.Change) -> bool:
            entry = self.ledger.entry(change.scope, change.id)
            if change.record is None:
                return bool(entry.linked)
            if entry.linked:
                with contextlib.suppress(sdk.Unreadable):
                    now = Content.of(change.record, self.host.clean)
                    return now.digests() != entry.base.split()
            is_included = change.scope in whole and entry.choice is Choice.NONE
            is_included = is_included and not change.record.is_personal
            return bool(entry.linked) or is_included or entry.choice is Choice.SHARED

        for change in filter(lambda change: change.withdrawn, page.changes):
            entry = self.ledger.entry(change.scope, change.id)
            if entry.linked and entry.owner == self.member.name:  # it followed a changed remote
                self.ledger.choose(change.scope, [change.id], Choice.LAPSED)
        self.ledger.mark_changed((c.scope, c.id) for c in filter(matters, page.changes))

    def _exchange(self, store: Store) -> None:
        seen = " ".join([str(store.version), *sorted(self.open_scopes)])
        pending = {entry.key: entry for entry in self.ledger.due()}
        if seen != self.ledger.progress().seen:
            pending |= {entry.key: entry for entry in self._out_of_date(store)}
        keys = sorted((entry.scope, entry.id) for entry in pending.values())
        for scope, group in itertools.groupby(keys, lambda key: key[0]):
            ids = [memory_id for _, memory_id in group]
            for start in range(0, len(ids), _BATCH):
                self._settle(store, scope, ids[start : start + _BATCH])
        self._note(seen=seen)

    def _out_of_date(self, store: Store) -> list[Entry]:
        stamps, known = store.stamps(), {entry.key: entry for entry in self.ledger.entries()}
        for key in stamps.keys() - known.keys():
            scope, slash, memory_id = key.partition("/")
            if slash:
                known[key] = Entry(scope=scope, id=memory_id)
        return [
            entry
            for entry in known.values()
            if entry.stamp != stamps.get(entry.key, "")
            and (entry.linked or entry.scope in self.open_scopes)
        ]

    def _settle(self, store: Store, scope: str, ids: list[str]) -> None:
        for _ in range(_ROUNDS):
            if not (ids := self._try_to_settle(store, scope, ids)):
                return
        raise sdk.Refusal("other members keep changing the same memories; this will be retried.")

    def _try_to_settle(self, store: Store, scope: str, ids: list[str]) -> list[str]:
        """Give the ids of those that another member wrote first."""
        rows = store.rows([f"{scope}/{memory_id}" for memory_id in ids])
        # Both may be out of date by now, after a long pass or a slow store.
        self._read_rules()
        self._note_changes()
        entries = [self.ledger.entry(scope, memory_id) for memory_id in ids]
        records = look_up(self.host, scope, ids)
        if not records and scope not in self.closed_scopes:
            self._read_rules()  # a rule of this very moment may be what hides them
        is_whole = scope in self.ledger.whole_scopes()
        plans = [self._plan(entry, rows.get(entry.key), records, is_whole) for entry in entries]
        self._receive(scope, plans, records)
        self.ledger.save((each.entry for each in plans if not each.write), settled=True)
        writes = [(attrs.evolve(p.entry, sent=p.write.stamp), p.write) for p in plans if p.write]
        return self._write(store, writes) if writes else []

    def _plan(
        self,
        entry: Entry,
        cells: Cells | None,
        records: dict[str, sdk.Record | None],
        is_whole: bool,
    ) -> Plan:
        record = records.get(entry.id)
        try:
            return plan(
                Case(
                    me=self.member.name,
                    clean=self.host.clean,
                    may_send=entry.scope in self.open_scopes,
                    is_closed=entry.scope in self.closed_scopes,
                    is_whole=is_whole and not (record and record.is_personal),
                    entry=entry,
                    row=Row.read(cells, self.host.clean) if cells else None,
                    record=record,
                    is_gone=entry.id in records and records[entry.id] is None,
                )
            )
        except sdk.Unreadable as error:
            problem = ascii(str(error))[1:-1][:200]
            return Plan(attrs.evolve(entry, stamp=cells.stamp if cells else "", problem=problem))

    def _receive(
        self, scope: str, plans: Sequence[Plan], records: dict[str, sdk.Record | None]
    ) -> None:
        def author(entry: Entry) -> str:
            return "" if entry.owner == self.member.name else entry.owner

        taken = [
            each.take.as_record(each.entry.id, author(each.entry), records.get(each.entry.id))
            for each in plans
            if each.take
        ]
        restored = [each.entry.id for each in plans if each.restore]
        hidden = [each.entry.id for each in plans if each.hide]
        withdrawn = [each.entry.id for each in plans if each.erase_copy]
        if taken or restored or hidden or withdrawn:
            self.host.in_scope(scope).receive(
                records=taken, restored=restored, hidden=hidden, withdrawn=withdrawn
            )

    def _write(self, store: Store, writes: Sequence[tuple[Entry, Row]]) -> list[str]:
        self.ledger.save((entry for entry, _ in writes), settled=False)
        self._note(written_at=time.time(), writes=self.ledger.progress().writes + 1)
        if any(row.memory is None for _, row in writes):
            self._note(compacted_at=0)
        landed = store.write([row.cells(entry.key, entry.stamp) for entry, row in writes])
        done = (after_writing(entry, row) for entry, row in writes if row.stamp in landed)
        self.ledger.save(done, settled=True)
        return [entry.id for entry, row in writes if row.stamp not in landed]

    def _compact(self, store: Store) -> None:
        """Hourly, until the versions from before this home's last write are old enough to go."""
        progress, keep = self.ledger.progress(), KEEP_VERSIONS.total_seconds()
        has_leftovers = progress.writes or progress.compacted_at < progress.written_at + 2 * keep
        is_time = progress.written_at and time.time() > progress.compacted_at + keep
        if (has_leftovers and is_time) or progress.writes >= _WRITES_PER_COMPACTION:
            # It loses to any member who writes meanwhile, and is then tried in the next pass.
            with contextlib.suppress(sdk.Refusal):
                store.compact()
                self._note(compacted_at=time.time(), writes=0)
