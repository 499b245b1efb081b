"""Running the edits that plugins describe."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import attrs

from memorax import sdk
from memorax.lifecycle.launcher import runtime_for
from memorax.plugins.adapter import Adapter
from memorax.settings.files import write_atomically
from memorax.settings.home import Home


@attrs.frozen
class Change:
    path: Path
    description: str


@attrs.frozen
class Integration:
    adapter: Adapter
    edits: list[sdk.Edit]

    @classmethod
    def of(cls, home: Home, adapter: Adapter) -> "Integration":
        return cls(adapter, adapter.integration(runtime_for(home, adapter.client)))

    def missing(self) -> list[Change]:
        """Raises if a settings file cannot be read, which is before anything is changed."""
        with self.adapter.guard("an edit"):
            changes = (Change(e.shown_path, e.describe()) for e in self.edits if not e.is_applied())
            return list(dict.fromkeys(changes))

    def present(self) -> list[Path]:
        """Name the files that hold something of ours, current or not."""
        with self.adapter.guard("an edit"):
            ours = (edit for edit in self.edits if edit.removed(edit.read()) != edit.read())
            return list(dict.fromkeys(edit.shown_path for edit in ours))

    def undo(self) -> None:
        with self.adapter.guard("an edit"):
            for edit in reversed(self.edits):
                edit.undo()


def apply_all(integrations: Iterable[Integration]) -> None:
    """Apply every edit or, if one fails, leave every file as it was."""
    with ExitStack() as rollback:
        for integration in integrations:
            for edit in integration.edits:
                with integration.adapter.guard("an edit"):
                    rollback.enter_context(_restored_on_failure(edit.path.resolve()))
                    edit.apply()


@contextmanager
def _restored_on_failure(path: Path) -> Iterator[None]:
    before = path.read_bytes() if path.exists() else None
    try:
        yield
    except BaseException:
        if before is None:
            path.unlink(missing_ok=True)
        elif path.read_bytes() != before:
            write_atomically(path, before, mode=path.stat().st_mode & 0o777)
        raise
