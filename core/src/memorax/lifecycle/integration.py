"""Apply and undo the edits that plugins describe."""

import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import attrs

from memorax import sdk
from memorax.lifecycle.launcher import MARKER, runtime_for
from memorax.lifecycle.originals import Originals, is_present, remove_if_empty
from memorax.lifecycle.profiles import in_profile, profile_of
from memorax.lifecycle.setup_record import SetupRecord
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home


@attrs.frozen
class Change:
    path: Path
    description: str


@attrs.frozen
class Integration:
    home: Home
    adapter: Adapter
    edits: list[sdk.Edit]

    @classmethod
    def of(cls, home: Home, adapter: Adapter) -> "Integration":
        return cls(home, adapter, adapter.integration(runtime_for(home, adapter.client)))

    def missing(self) -> list[Change]:
        """Raises if a settings file cannot be read, which is before anything is changed."""
        with self.adapter.guard("an edit"):
            changes = (Change(e.shown_path, e.describe()) for e in self.edits if not e.is_applied())
            return list(dict.fromkeys(changes))

    def present(self) -> list[Path]:
        """Name the files that hold something of ours, current or not."""
        with self.adapter.guard("an edit"):
            return list(dict.fromkeys(edit.shown_path for edit in self.edits if is_present(edit)))

    def undo(self) -> None:
        """Take out all that is ours or, if that fails, nothing."""
        record, client = SetupRecord.read(self.home), self.adapter.client.id
        with self.adapter.guard("an edit"), ExitStack() as rollback:
            _refuse_read_only(filter(is_present, self.edits))
            for edit in self.edits:
                rollback.enter_context(_restored_on_failure(edit.path.resolve()))
            record.originals.get(client, Originals()).undo(self.edits)


def _refuse_read_only(edits: Iterable[sdk.Edit]) -> None:
    """A file is replaced, not written to, so the system itself would not object."""
    for path in (edit.path for edit in edits):
        if path.exists() and not path.stat().st_mode & 0o222:
            raise MemoraxError(
                f"{path} is read-only. Nothing was changed.",
                "make it writable, or name just the other agents with --client.",
            )


def apply_all(integrations: Iterable[Integration]) -> None:
    """Apply every edit and then record that or, if one fails, leave every file as it was.

    After a kill each file is whole, and the record names the clients that are left to finish.
    """
    if not (integrations := list(integrations)):
        return
    home = integrations[0].home
    home.create()
    record = SetupRecord.read(home)
    clients = {integration.adapter.client.id for integration in integrations}
    for integration in integrations:
        client = integration.adapter.client.id
        with integration.adapter.guard("an edit"):
            _refuse_read_only(edit for edit in integration.edits if not edit.is_applied())
            record.note_profile(client, profile_of(integration.edits))
            known = record.originals.get(client, Originals())
            record.originals[client] = known.before_applying(integration.edits)
    with ExitStack() as rollback:
        rollback.enter_context(_restored_on_failure(Path(home.setup)))
        record.unfinished = sorted({*record.unfinished, *clients})
        record.write(home)
        for integration in integrations:
            with integration.adapter.guard("an edit"):
                # All first, since one edit may also write the file of another.
                for edit in integration.edits:
                    rollback.enter_context(_restored_on_failure(edit.path.resolve()))
                for edit in integration.edits:
                    edit.apply()
        record.unfinished = sorted({*record.unfinished} - clients)
        record.connected = sorted({*record.connected, *clients})
        record.write(home)


@contextmanager
def _restored_on_failure(path: Path) -> Iterator[None]:
    before = (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) if path.exists() else None
    new_folders = [folder for folder in path.parents if not folder.exists()]
    try:
        yield
    except BaseException:
        if before is None:
            if path.exists():
                path.unlink()
            remove_if_empty(new_folders)
        elif not path.exists() or path.read_bytes() != before[0]:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, before[0], mode=before[1])
        raise


def in_every_profile(home: Home, adapter: Adapter) -> list[Integration]:
    """Give the integration of this environment, and those that setup made in others."""
    found = [Integration.of(home, adapter)]
    present, client = profile_of(found[0].edits), adapter.client.id
    for profile in SetupRecord.read(home).profiles.get(client, []):
        if profile != present:
            with in_profile(profile, present):
                found.append(Integration.of(home, discover(client).adapter(client)))
    return found


def disconnect(integrations: Sequence[Integration]) -> None:
    """Undo those of one client. An earlier release noted the files of a profile, but no more."""
    home, client = integrations[0].home, integrations[0].adapter.client
    for integration in integrations:
        integration.undo()
    record = SetupRecord.read(home)
    undone = {edit.path.resolve() for each in integrations for edit in each.edits}
    others = sorted(record.originals.get(client.id, Originals()).files.keys() - undone)
    if left := [
        str(path) for path in others if path.is_file() and MARKER.encode() in path.read_bytes()
    ]:
        raise MemoraxError(
            f"another profile of {client.name} is still connected, in {', '.join(left)}.",
            "run this again with the variable that leads there, as when you set it up.",
        )
    record.forget(client.id)
    record.write(home)
