"""Take procedure files into the store. They are the user's, so nothing is written back."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from memorax import sdk
from memorax.builtin.personal import procedures
from memorax.builtin.personal.ledger import Ledger, Seen, digest, is_later_edit, modified_at
from memorax.builtin.personal.procedures import KIND, Procedure
from memorax.builtin.personal.repository import PROCEDURE_FOLDER


def reconcile(host: sdk.Host, found: Sequence[Procedure], changed: Sequence[str]) -> list[str]:
    """Give the files of those in `changed`."""
    root = host.project.root
    paths = {each: (root / each.path).resolve() for each in found}
    if trusted := {each: path for each, path in paths.items() if not each.distrust}:
        _take_in(host, trusted)
    return [
        f"the procedure file {path}"
        for each, path in paths.items()
        if procedures.id_of(each.path) in changed
    ]


def _take_in(host: sdk.Host, files: dict[Procedure, Path]) -> None:
    stored = host.all_of(KIND)
    known = {record.id: record for record in stored.records}
    records, notes = [], {}
    for procedure, path in files.items():
        now = Seen(procedures.id_of(procedure.path), digest(procedure.text))
        seen, record = Ledger.of(host, path).read().get(KIND), known.get(now.id)
        text = host.clean(procedure.text)
        if not (record or now.id in stored.erased):
            is_news = True
        elif seen == now or (record and record.text == text):
            is_news = False
        elif record and record.status is sdk.Status.ACTIVE:
            is_news = is_later_edit(path, text, record, was_seen=bool(seen))
        else:  # only a wording that was never there can be more than a copy of what was retired
            is_news = not _mark(host, now).exists()
        if is_news and text.strip():
            data: dict[str, object] = {"path": f"{PROCEDURE_FOLDER}/{PurePosixPath(path).name}"}
            at = modified_at(path)
            records.append(sdk.Record(id=now.id, kind=KIND, text=text, created_at=at, data=data))
        if seen != now:
            notes[path] = now
    if records:
        host.keep(records, [record.id for record in records])
    for path, now in notes.items() if not host.project.is_off else ():
        sdk.write_file(_mark(host, now), b"")
        Ledger.of(host, path).write({KIND: now})


def _mark(host: sdk.Host, seen: Seen) -> Path:
    return host.data_folder / "procedures-seen" / digest(seen.id, seen.wording)
