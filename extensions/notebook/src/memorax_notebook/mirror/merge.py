"""Merge one file with its memory, against what they last agreed on.

A file is rewritten only when its memory changed, and then only in those parts and `updated`.
If it has words that redaction kept from the memory, it is kept as a conflict file before its text
is replaced.
"""

from collections import Counter
from collections.abc import Mapping

import attrs

from memorax import sdk
from memorax_notebook.mirror import parts, wikilinks
from memorax_notebook.mirror.folder import ARCHIVE, File, Folder, parsed
from memorax_notebook.mirror.ledger import Entry, fingerprint
from memorax_notebook.mirror.pairs import body_digest
from memorax_notebook.mirror.parts import TEXT
from memorax_notebook.mirror.store import Store, is_active, is_forgotten, memory_links

_MAX_LINKS = 200
_ARCHIVED = "archived"
Links = set[tuple[str, str]]
"""Relation and id."""


@attrs.frozen(kw_only=True)
class Plan:
    """What a file and its memory each take from the other."""

    file: File
    record: sdk.Record
    edits: parts.Parts
    """The file's parts that go to the memory."""
    taken: parts.Parts
    """The memory's parts that go to the file."""
    clashes: bool
    known: Links
    """As both last had them."""
    request: sdk.WriteRequest | None


@attrs.frozen
class Merger:
    store: Store
    folder: Folder
    paths: dict[str, str]
    """The file of each memory that has one."""
    removed: Mapping[str, str]
    """The files that this pass has removed."""
    counts: Counter[str]
    _by_name: dict[str, str] = attrs.field(init=False)

    @_by_name.default
    def _names(self) -> dict[str, str]:
        by_depth = sorted(self.paths.items(), key=lambda each: -each[1].count("/"))
        names = {wikilinks.name_of(path): key for key, path in by_depth}
        return names | {wikilinks.folded(path): key for key, path in by_depth}

    def create_file(self, record: sdk.Record) -> Entry | None:
        path, links = self.paths[record.id], self._of_memory(record)
        if self.folder.has(path):
            return None
        page = parts.new_page(record, path, self.store.scope)
        content = wikilinks.relinked(page, self._named(links), ()).encode()
        self.folder.write(path, content)
        self.counts["written"] += 1
        return _entry(parsed(path, content), record, links)

    def plan(self, file: File, record: sdk.Record, entry: Entry | None) -> Plan:
        here, there = _of_file(file), _of_record(record)
        if entry:
            ours, theirs = parts.changed(here, entry.file), parts.changed(there, entry.memory)
        else:
            # With no past to compare with, a default that the file lacks is no change.
            ours = {*here, *there} - set(parts.ENGRAMORY_KEYS)
            theirs = set(ours)
            if not is_active(record) or record.revision == 1:
                (theirs if file.is_archived else ours).discard(_ARCHIVED)
            if any(self._clean(here[TEXT]) == old.text for old in record.history):
                ours.discard(TEXT)
        agreed = {n for n in ours & theirs if self._agree(record, n, here.get(n), there.get(n))}
        ours, theirs = ours - agreed, theirs - agreed
        clashes = bool(ours & theirs) or (TEXT in theirs and holds_more(entry))
        ours -= theirs

        linked, typed = self._of_memory(record), self._typed(file)
        known = set(entry.links) if entry else set()
        link = sorted(each for each in typed - known - linked if each[1] != record.id)
        link = link[: max(0, _MAX_LINKS - len(record.notes.links))]
        was_retyped = entry and entry.typed_links != fingerprint(wikilinks.links_in(file.page))
        unlink = (known - typed) & linked if was_retyped else set()
        edits = {name: here.get(name) for name in ours}
        return Plan(
            file=file,
            record=record,
            edits=edits,
            taken={name: there.get(name) for name in theirs},
            clashes=clashes,
            known=known,
            request=_request(record, edits, link, unlink),
        )

    def finish(self, plan: Plan, merged: sdk.Record | None) -> Entry | None:
        """Follow a plan whose request has been written, with `merged` as the outcome.

        Give None if either side changed meanwhile, which leaves it to the next pass.
        """
        file, record, known, edits = plan.file, plan.record, plan.known, plan.edits
        self.counts["read"] += bool(plan.request and merged and edits)
        if merged and _ARCHIVED in edits and bool(edits[_ARCHIVED]) == is_active(merged):
            merged = (self.store.archive if is_active(merged) else self.store.restore)(record.id)
        if not merged or is_forgotten(merged):
            return None

        linked, typed = self._of_memory(record), self._typed(file)
        taken = {name: value for name, value in plan.taken.items() if name != _ARCHIVED}
        page = parts.with_parts(file.page, file.path, taken) if taken else file.page
        dead = [(each.relation, self.removed.get(each.target, "")) for each in record.notes.links]
        stale = self._named((known - linked) & typed) + [each for each in dead if each[1]]
        page = wikilinks.relinked(page, self._named(linked - known - typed), stale)
        page = page if page == file.page else parts.dated(page)
        stated = file.stated_id, file.page.line(parts.PROJECT)
        if page != file.page or (file.stated_id and stated != (record.id, self.store.scope)):
            if not self.folder.still_holds(file):
                return None
            if plan.clashes and not self.folder.has(kept := file.kept_path(record.id)):
                self.folder.write(kept, file.content)
            file = parsed(file.path, parts.stamped(page, record.id, self.store.scope).encode())
            self.folder.write(file.path, file.content)
            self.counts["written"] += 1
        if _ARCHIVED in plan.taken:
            file = self._moved(file, merged)
        return _entry(file, merged, self._of_memory(merged) | (known & self._typed(file)))

    def _moved(self, file: File, record: sdk.Record) -> File:
        path = file.path.removeprefix(ARCHIVE)
        path = path if is_active(record) else ARCHIVE + path
        if self.folder.has(path):
            return file
        self.folder.move(file.path, path)
        self.paths[record.id] = path
        return attrs.evolve(file, path=path)

    def _agree(self, record: sdk.Record, name: str, here: object, there: object) -> bool:
        if name == TEXT and here != there:
            return parts.normalised(record.kind, str(self._clean(here))) == there
        return here == there or self._clean(here) == there

    def _clean(self, value: object) -> object:
        if isinstance(value, list):
            return list(map(self._clean, value))
        return self.store.host.clean(value) if isinstance(value, str) else value

    def _typed(self, file: File) -> Links:
        found = ((r, self._resolved(target)) for r, target in wikilinks.links_in(file.page))
        return {(relation, key) for relation, key in found if key}

    def _resolved(self, target: str) -> str | None:
        if wikilinks.leaves_the_folder(target):
            return None
        by_path = self._by_name.get(wikilinks.folded(target))
        return by_path or self._by_name.get(wikilinks.name_of(target))

    def _of_memory(self, record: sdk.Record) -> Links:
        links = (link for link in record.notes.links if link.kind is sdk.LinkKind.MEMORY)
        return {(link.relation, link.target) for link in links if link.target in self.paths}

    def _named(self, links: Links) -> list[tuple[str, str]]:
        return sorted((relation, self.paths[key]) for relation, key in links)


def _request(
    record: sdk.Record, edits: parts.Parts, link: list[tuple[str, str]], unlink: Links
) -> sdk.WriteRequest | None:
    data = {name: value for name, value in edits.items() if name not in (TEXT, _ARCHIVED)}
    if not (data or TEXT in edits or link or unlink):
        return None
    return sdk.WriteRequest(
        id=record.id,
        text=str(edits[TEXT]) if edits.get(TEXT) else None,
        data=data,
        link=memory_links(link),
        unlink=memory_links(unlink),
        expected_revision=record.revision,
    )


def holds_more(entry: Entry | None) -> bool:
    """Whether the file has words that redaction kept from its memory."""
    return entry is not None and entry.file.get(TEXT) != entry.memory.get(TEXT)


def has_changed(record: sdk.Record, entry: Entry) -> bool:
    return bool(parts.changed(_of_record(record), entry.memory))


def _of_file(file: File) -> parts.Parts:
    return file.parts | ({_ARCHIVED: True} if file.is_archived else {})


def _of_record(record: sdk.Record) -> parts.Parts:
    return parts.of_memory(record) | ({} if is_active(record) else {_ARCHIVED: True})


def _entry(file: File, record: sdk.Record, links: Links) -> Entry:
    return Entry(
        place=file.place,
        content=fingerprint(file.content),
        body=body_digest(file),
        file=parts.digests(_of_file(file)),
        memory=parts.digests(_of_record(record)),
        links=sorted(links),
        typed_links=fingerprint(wikilinks.links_in(file.page)),
    )
