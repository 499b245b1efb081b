"""Bring a profile's file and the store in step. Where both changed an entry, the later wins."""

import contextlib
from collections.abc import Sequence

import attrs

from memorax import sdk
from memorax.builtin.personal import pending, preferences, stored
from memorax.builtin.personal.ledger import Ledger, Seen, digest, is_later_edit
from memorax.builtin.personal.preferences import Preference
from memorax.builtin.personal.profile import MAX_BYTES, Profile, Reading


def reconcile(host: sdk.Host, profile: Profile, changed: Sequence[str]) -> list[str]:
    """Give the file, if it holds one of `changed` and cannot be rewritten."""
    ledger = Ledger.of(host, profile.path)
    if not (profile.path.exists() or pending.files(host, profile) or ledger.read()):
        return []
    with profile.locked(host):
        store = _Store(host.in_scope(profile.scope) if profile.is_global else host)
        store.load()
        for path in pending.files(host, profile):
            store.apply(pending.read(path))
            path.unlink()
        if not profile.path.exists():  # which deletes nothing, now or when a new file is begun
            ledger.write({})
            return []
        with contextlib.suppress(sdk.Refusal, OSError):
            if not profile.distrust():
                _Pass(host, profile, store, profile.read(), ledger).run()
                return []
        is_left = any(seen.wording and seen.id in changed for seen in ledger.read().values())
        return [f"{profile.path}, which could not be rewritten"] * is_left


@attrs.define
class _Store:
    connection: sdk.Connection
    records: dict[str, sdk.Record] = attrs.field(factory=dict)
    erased: set[str] = attrs.field(factory=set)

    def load(self) -> None:
        found = self.connection.all_of(stored.KIND)
        self.records, self.erased = {r.id: r for r in found.records}, set(found.erased)

    def keep(self, records: list[sdk.Record], restored: Sequence[str] = ()) -> None:
        if records:
            self.connection.keep(records, restored)
            self.load()

    def knows(self, memory_id: str) -> bool:
        return memory_id in self.records or memory_id in self.erased

    def holding(self) -> list[sdk.Record]:
        return list(filter(stored.holds, self.records.values()))

    def twin_of(self, entry: Preference) -> str:
        wanted = entry.sentence.casefold()
        return next((r.id for r in self.holding() if r.text.casefold() == wanted), "")

    def id_of(self, entry: Preference, noted: str = "") -> str:
        named = (
            record.id
            for record in self.records.values()
            if (record.data.get("name"), record.data.get("created")) == (entry.id, entry.created)
        )
        known = filter(self.knows, (noted, *stored.possible_ids(entry), *named))
        return next(known, "") or self.twin_of(entry) or stored.id_of(entry)

    def apply(self, change: pending.Change) -> None:
        memory_id = self.id_of(change.entry, change.id)
        record = stored.as_record(change.entry, memory_id)
        if change.is_deleted:
            self.keep([attrs.evolve(record, status=sdk.Status.FORGOTTEN)])
        else:
            self.keep([record])


@attrs.frozen
class _Pass:
    host: sdk.Host
    profile: Profile
    store: _Store
    reading: Reading
    ledger: Ledger

    def run(self) -> None:
        before = self.ledger.read()
        ids = {
            entry.id: self.store.id_of(entry, before.get(digest(entry.id), Seen("", "")).id)
            for entry in self.reading.page.preferences
        }
        removed = {key: seen for key, seen in before.items() if seen.id not in ids.values()}
        self._take_in(ids, before, removed)
        entries = self._write_out(self._entries(ids))
        now = {key: Seen(seen.id, "") for key, seen in removed.items()}
        now |= {digest(e.id): Seen(key, stored.wording_of(e)) for key, e in entries.items()}
        self.ledger.write(now)

    def _take_in(
        self, ids: dict[str, str], before: dict[str, Seen], removed: dict[str, Seen]
    ) -> None:
        records, restored = [], []
        for entry in self.reading.trusted:
            memory_id, seen = ids[entry.id], before.get(digest(entry.id))
            known = self.store.records.get(memory_id)
            is_back = bool(seen and not seen.wording and known)
            if is_back or not self.store.knows(memory_id) or self._is_edit(entry, known, seen):
                records.append(stored.as_record(entry, memory_id))
                restored += [memory_id] * is_back
        for seen in removed.values():
            known = self.store.records.get(seen.id)
            if known and seen.wording == stored.wording_of(stored.as_entry(known)):
                records.append(attrs.evolve(known, status=sdk.Status.FORGOTTEN))
        self.store.keep(records, restored)

    def _is_edit(self, entry: Preference, known: sdk.Record | None, seen: Seen | None) -> bool:
        if not known:
            return False
        theirs = stored.wording_of(stored.as_entry(known))
        if stored.wording_of(entry) in (theirs, seen and seen.wording):
            return False
        if seen and seen.wording == theirs:
            return True
        text = self.host.clean(entry.sentence)
        return is_later_edit(self.profile.path, text, known, was_seen=bool(seen))

    def _entries(self, ids: dict[str, str]) -> dict[str, Preference]:
        """Give what the file should hold, by memory. What is new to it comes first."""
        holding = {record.id: record for record in self.store.holding()}
        kept: dict[str, Preference] = {}
        for entry in self.reading.page.preferences:
            memory_id = ids[entry.id]
            if record := holding.pop(memory_id, None):
                now = stored.as_entry(record)
                if "name" in record.data:  # or it spelled a secret that has been masked
                    now = attrs.evolve(now, id=entry.id)
                is_same = stored.wording_of(now) == stored.wording_of(entry)
                kept[memory_id] = entry if is_same or entry not in self.reading.trusted else now
            elif not self.store.knows(memory_id):  # it is not trusted, or the project is off
                kept[memory_id] = entry
        room = MAX_BYTES - len(self._rendered(list(kept.values())))
        for record in sorted(holding.values(), key=lambda r: stored.as_entry(r).updated):
            is_taken = stored.as_entry(record).id in (each.id for each in kept.values())
            entry = stored.as_entry(record, named=not is_taken)
            if (size := preferences.size_of(entry)) <= room:
                kept, room = {record.id: entry} | kept, room - size
        while len(self._rendered(list(kept.values()))) > MAX_BYTES:
            del kept[max(kept, key=lambda key: preferences.size_of(kept[key]))]
        return kept

    def _write_out(self, entries: dict[str, Preference]) -> dict[str, Preference]:
        page, wanted = self.reading.page, tuple(entries.values())
        if wanted != page.preferences or page.total_count != len(wanted):
            if self.profile.read().page != page:
                raise sdk.Refusal(f"{self.profile.path} is being edited.")
            foreign = set(page.preferences) - set(self.reading.trusted)
            self.profile.vouch_for({*wanted, *page.preferences} - foreign)
            sdk.write_file(self.profile.path, self._rendered(wanted))
        return entries

    def _rendered(self, entries: Sequence[Preference]) -> bytes:
        page = attrs.evolve(self.reading.page, preferences=tuple(entries))
        return preferences.render(page, preferences.timestamp()).encode()
