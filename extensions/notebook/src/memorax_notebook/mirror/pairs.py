"""Pair each file with the memory that it stands for."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from memorax_notebook.mirror import parts
from memorax_notebook.mirror.folder import File
from memorax_notebook.mirror.ledger import Entry, Presence, fingerprint
from memorax_notebook.mirror.store import KINDS, Store, deserves_a_file, is_forgotten


def body_digest(file: File) -> str:
    return fingerprint(file.page.body.strip() or file.content)


def pair(files: Sequence[File], entries: Mapping[str, Entry], store: Store) -> dict[str, File]:
    """Give the files by id. Of several that state one id, the others get a new one.

    A new id follows from the path, so a pass that was killed finds the memory that it made.
    A file gets its id written when it is first rewritten. Until then, one that is renamed and
    edited at once counts as deleted and new.
    """
    store.load([*filter(None, (f.stated_id for f in files)), *(f.place for f in files)])
    by_place = {e.place: key for key, e in entries.items() if e.presence is not Presence.DELETED}
    by_body: dict[str, list[str]] = {}
    for key, entry in entries.items():
        by_body.setdefault(entry.body, []).append(key)
    paired: dict[str, File] = {}
    left = sorted(files, key=lambda file: file.modified)

    def stated(file: File) -> list[str]:
        record = store.known.get(file.stated_id)
        return [file.stated_id] if file.stated_id and (not record or record.kind in KINDS) else []

    def placed(file: File) -> list[str]:
        return [by_place[file.place]] if file.place in by_place else []

    def claim(candidates: Callable[[File], Iterable[str]]) -> None:
        unclaimed = []
        for file in left:
            if key := next((each for each in candidates(file) if each not in paired), None):
                paired[key] = file
            else:
                unclaimed.append(file)
        left[:] = unclaimed

    def says_the_same(file: File) -> list[str]:
        text = file.parts.get(parts.TEXT)
        free = (r for key, r in store.known.items() if r and key not in entries)
        return [r.id for r in free if r.text == text and deserves_a_file(r)]

    def derived(file: File) -> list[str]:
        key = file.place
        while key in paired or key in entries or not _may_be(file, key, store):
            store.load([key := fingerprint(key)])
        return [key]

    claim(lambda file: set(stated(file)) & set(placed(file)))
    claim(stated)
    claim(placed)
    claim(lambda file: by_body.get(body_digest(file), []))
    claim(says_the_same)
    claim(derived)
    return paired


def _may_be(file: File, key: str, store: Store) -> bool:
    """A new file may have the name of one whose memory has gone."""
    if not (record := store.known.get(key)):
        return not store.has_left(key)
    return not is_forgotten(record) or record.text == file.parts.get(parts.TEXT)
