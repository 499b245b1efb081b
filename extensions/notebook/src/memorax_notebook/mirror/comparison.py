"""One comparison of a whole folder with its project's memories.

Each step can be repeated, and the ledger is saved last, so a kill loses and doubles nothing.
"""

import contextlib
from collections import Counter
from collections.abc import Collection

import attrs

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.mirror import index, parts, wikilinks
from memorax_notebook.mirror.folder import ARCHIVE, INDEX, File, Folder, file_name
from memorax_notebook.mirror.ledger import Ledger, Presence, Trouble, fingerprint, place_of
from memorax_notebook.mirror.merge import Merger, has_changed, holds_more
from memorax_notebook.mirror.pairs import pair
from memorax_notebook.mirror.store import Store, deserves_a_file, is_active, is_forgotten

MAX_FILES = 2_000
SETTLE_SECONDS, GRACE_SECONDS = 1, 2
_MANY = 10


@attrs.define(kw_only=True)
class Comparison:
    store: Store
    folder: Folder
    ledger: Ledger
    now: float
    refills: bool
    """Missing files are written again, and not taken for deletions."""
    has_moved: bool
    """The project has a new scope, and memories that are not in it stayed behind."""
    counts: Counter[str] = attrs.field(factory=Counter)
    is_finished: bool = True
    _paths: dict[str, str] = attrs.field(factory=dict)
    _removed: dict[str, str] = attrs.field(factory=dict)
    _gone: set[str] = attrs.field(factory=set)
    """The places that the index may no longer point to."""

    def run(self, news: Collection[str]) -> None:
        known = self.ledger.entries
        self.ledger.troubles = {}
        self.store.load([*known, *self.ledger.waiting, *news, *self.folder.kept_ids()])
        paired = pair([f for f in self.folder.notes() if self._may_enter(f)], known, self.store)
        for key in filter(self.store.is_erased, self.store.known):
            for path in self.folder.kept_copies(key):
                self.folder.remove(path)
        ready = {key: file for key, file in paired.items() if self._prepare(key, file)}
        ready = self._with_memories(ready)
        self._notice_missing([key for key in known if key not in paired])
        fresh = self._name_new_files(paired)

        merger = Merger(self.store, self.folder, self._paths, self._removed, self.counts)
        plans = {k: merger.plan(file, self._record(k), known.get(k)) for k, file in ready.items()}
        written = self.store.write(plan.request for plan in plans.values() if plan.request)
        for key in (*fresh, *ready):
            record, before = self._record(key), known.get(key)
            if is_new := key not in ready:
                entry = merger.create_file(record)
            else:
                entry = merger.finish(plans[key], written.get(key, record))
            if not entry:
                self.is_finished = False
                self.ledger.waiting += [key] * is_new
                continue
            known[key] = entry
            if before and before.place != entry.place and self._paths[key].startswith(ARCHIVE):
                self._gone.add(before.place)
        self._write_index()

    def _record(self, key: str) -> sdk.Record:
        record = self.store.known[key]
        assert record
        return record

    def _may_enter(self, file: File) -> bool:
        origin = file.page.line(parts.PROJECT)
        if origin in ("", self.store.scope) or not self.store.is_confined(origin):
            return True
        self.ledger.troubles[file.place] = Trouble.SEALED
        return False

    def _prepare(self, key: str, file: File) -> bool:
        """Remove a file whose memory has gone. True if it can be merged, or become a memory."""
        entry, record = self.ledger.entries.get(key), self.store.known.get(key)
        is_edited = not entry or entry.content != fingerprint(file.content)
        has_left = self.store.has_left(key)
        if has_left and not entry:
            self.ledger.troubles[file.place] = Trouble.ERASED
            return False
        if entry and entry.presence is Presence.DELETED and record and is_forgotten(record):
            record = self.store.restore(key)
        elif (record and is_forgotten(record)) or (
            entry and not record and (has_left or self.has_moved)
        ):
            if record and not entry:
                is_edited = file.parts.get(parts.TEXT) != parts.normalised(record.kind, record.text)
            self._remove(key, file, is_edited or holds_more(entry) or parts.has_extras(file.page))
            return False
        if entry:
            self.ledger.entries[key] = attrs.evolve(entry, presence=Presence.PRESENT)
        is_usable = self._is_usable(file, record) if is_edited or not record else not file.refusal
        if is_usable and not record:
            self.ledger.entries.pop(key, None)
        if record or is_usable:
            self._paths[key] = file.path
        return is_usable

    def _is_usable(self, file: File, record: sdk.Record | None) -> bool:
        if abs(self.now - file.modified) < SETTLE_SECONDS:
            self.is_finished = False
            return False
        if file.refusal:
            self.is_finished &= not file.is_held
            return False
        if record and record.kind != parts.kind_of(file.page):
            self.ledger.troubles[file.place] = Trouble.OTHER_KIND
        elif not self.store.host.clean(str(file.parts[parts.TEXT])).strip():
            self.ledger.troubles[file.place] = Trouble.PRIVATE
        return file.place not in self.ledger.troubles

    def _with_memories(self, files: dict[str, File]) -> dict[str, File]:
        """Make the memories that files lack. One whose id another took waits for the next pass."""
        created = self.store.write(
            sdk.WriteRequest(
                id=key,
                kind=parts.kind_of(file.page),
                text=str(file.parts[parts.TEXT]),
                data={name: value for name, value in file.parts.items() if name != parts.TEXT},
                created_at=parts.created_at(file.page),
            )
            for key, file in files.items()
            if not self.store.known.get(key)
        )
        late = {key for key, record in created.items() if not record}
        for key in late:
            del self._paths[key]
        self.is_finished &= not late
        self.counts["read"] += len(created) - len(late)
        return {key: file for key, file in files.items() if key not in late}

    def _remove(self, key: str, file: File, is_edited: bool) -> None:
        """Unless the memory was erased, a file that says more is kept as a conflict file."""
        if not self.store.is_erased(key) and (is_edited or not self.folder.still_holds(file)):
            self.folder.move(file.path, file.kept_path(key))
        else:
            self.folder.remove(file.path)
        entry = self.ledger.entries.pop(key, None)
        self._gone |= {file.place, entry.place if entry else file.place}
        self._removed[key] = file.path
        self.counts["removed"] += 1

    def _notice_missing(self, keys: list[str]) -> None:
        known, missing = self.ledger.entries, []
        for key in keys:
            entry, record = known[key], self.store.known.get(key)
            if not record or is_forgotten(record):
                self._gone |= {entry.place} - {place_of(path) for path in self._paths.values()}
                if record and entry.presence in (Presence.MISSING, Presence.DELETED):
                    known[key] = attrs.evolve(entry, presence=Presence.DELETED)
                else:
                    del known[key]
            elif self.refills or entry.presence is Presence.DELETED or has_changed(record, entry):
                del known[key]
                self.ledger.waiting.append(key)
            elif entry.presence is not Presence.LOST and entry.place not in self.ledger.troubles:
                missing.append(key)
                if entry.presence is Presence.PRESENT:
                    known[key] = attrs.evolve(
                        entry, presence=Presence.MISSING, missing_since=self.now
                    )
        if missing:
            self._settle(missing)

    def _settle(self, missing: list[str]) -> None:
        """Forget the memories of missing files, unless the loss looks like an accident.

        It does if the index went too, or all of several files, or more than ten and over half.
        """
        known, left = self.ledger.entries, len(self._paths)
        is_emptied = not self.folder.has(INDEX) or (len(missing) > 1 and not left)
        if is_emptied or len(missing) > max(_MANY, left):
            outcome = Presence.LOST
        elif any(abs(self.now - known[key].missing_since) < GRACE_SECONDS for key in missing):
            self.is_finished = False
            return
        else:
            outcome = Presence.DELETED
            self.store.forget(missing)
            self._gone |= {known[key].place for key in missing}
            self.counts["forgotten"] += len(missing)
        known |= {key: attrs.evolve(known[key], presence=outcome) for key in missing}

    def _name_new_files(self, paired: Collection[str]) -> list[str]:
        """Where room is short, notes and tasks go before facts, and newer before older."""
        owed, known = set(self.ledger.waiting), self.ledger.entries
        records = [
            record
            for key, record in self.store.known.items()
            if record and key not in paired and key not in known
            if deserves_a_file(record) or (key in owed and is_active(record))
        ]
        records.sort(key=lambda record: (record.kind in entries.FIELDS, entries.created_at(record)))
        records.reverse()
        room = max(0, MAX_FILES - len(self._paths))
        self.ledger.waiting = [record.id for record in records[room:]]
        taken = set(map(wikilinks.name_of, self.folder.listing))
        for record in reversed(records[:room]):
            title = entries.split(record.text)[0]
            while self.folder.has(path := file_name(title, record.id, taken)):
                taken.add(wikilinks.name_of(path))
            self._paths[record.id] = path
            taken.add(wikilinks.name_of(path))
        return [record.id for record in records[:room]]

    def _write_index(self) -> None:
        files = ((path, self.store.known[key]) for key, path in self._paths.items())
        pointers = index.pointers_to((path, r) for path, r in files if r and is_active(r))
        # An index that cannot be read stays as it is, and the checks name it.
        with contextlib.suppress(sdk.Refusal):
            written = set(self.ledger.index_lines)
            self.ledger.index_lines = index.update(self.folder, pointers, self._gone, written)
