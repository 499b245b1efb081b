"""Apply and undo the edits that plugins describe."""

import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import attrs

from memorax import sdk
from memorax.lifecycle.launcher import runtime_for
from memorax.lifecycle.originals import Originals, is_present, remove_if_empty
from memorax.lifecycle.setup_record import SetupRecord
from memorax.plugins.adapter import Adapter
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
            for edit in self.edits:
                rollback.enter_context(_restored_on_failure(edit.path.resolve()))
            record.originals.get(client, Originals()).undo(self.edits)
        record.forget(client)
        record.write(self.home)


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
