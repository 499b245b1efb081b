"""MemoraX as an extension sees it: the typed client, and what only extensions need."""

# mypy: disable-error-code="empty-body"
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from memorax.api.client import Connection, Interface
from memorax.sdk.extensions import Job, Landmark, Project, Runner, StoredMemory
from memorax.sdk.values import Finding

_T = TypeVar("_T")


class HomeHost(Connection, Interface):
    """MemoraX as a whole: `in_scope` turns to a project. A `Refusal` may be left to pass."""

    @property
    def data_folder(self) -> Path:
        """The plugin's own folder in the MemoraX home. It may not exist yet.

        Backups hold it, except for its subfolder `cache`.
        """

    @property
    def connection_folder(self) -> Path:
        """For keys and the state of a sync with the outside. It may not exist yet.

        Backups leave it out, and a restore empties it: what was sent cannot go back in time.
        """

    def settings(self, kind: type[_T]) -> _T:
        """Read the plugin's settings into the class that `memorax_settings` gives."""

    def clean(self, text: str) -> str:
        """Redact a text. Do this before you write the user's words to any file."""

    def embed(self, texts: Sequence[str]) -> list[bytes] | None:
        """Give unit vectors of float32, or None without the model. It runs in this process."""

    def command(self, *arguments: str) -> Runner:
        """Give the command line of `memorax ARGUMENTS` for this home, to run as a process.

        It starts no backend: while none runs, calls from its host fail.
        """

    def at(self, folder: Path) -> "Host":
        """Give the host of the project in a folder."""

    def outward(self) -> Self:
        """Give a host for what leaves the machine. Background work and `memorax_search` get one.

        It reads nothing of a project that is sealed, off or limited to some clients: `changes` and
        `fetch` skip it, `scopes` gives just its id as closed, and the rest is refused. A cursor
        moves on all the same, so read such a project from 0 once it is open again.
        """

    def local(self) -> Self:
        """For background work that sends nothing and tells no agent: a host for every project."""

    def call(self, operation: str, /, **request: object) -> dict[str, Any]:
        """Ask for an operation by name, in plain JSON. Its typed method is the better way.

        The names are those that the first release had: see `CALLED_BY_NAME` in `plugin_host.py`.
        """

    def sign_in_link(self) -> str:
        """Give a link that lets one browser into the plugin's pages. It works once."""

    def wake(self) -> None:
        """Have the backend, which starts if need be, run the plugin's background work soon."""


class Host(HomeHost, Interface):
    """MemoraX, as seen from one project."""

    @property
    def project(self) -> Project:
        """The project that the operations act on."""

    def runner(self, client: str, job: Job) -> Runner:
        """Ask a client's plugin for a headless run, whose turns are not captured."""

    def landmarks(self) -> list[Landmark | Finding]:
        """Ask every plugin's `memorax_landmarks`, in this process. One that fails is a finding."""

    def reconcile(self) -> bool:
        """Have `memorax_reconcile` run here now. False if no backend answers: it starts none."""

    # The rest call the backend, and start it if need be.

    def memories(
        self, kind: str, *, limit: int, this_branch: bool = False, attended: bool = False
    ) -> list[StoredMemory]:
        """Give the project's newest active memories of a kind, such as "turn", newest first.

        `attended` gives what the user sat through: no headless run, but the unfinished turns too,
        whose `text` is empty. A preference that a later one plainly reverses is left out.
        """

    def save(self, kind: str, key: str, text: str, data: Mapping[str, str]) -> str:
        """Keep one live memory per kind and key, redacted and with history, and give its id.

        Search finds it; automatic recall leaves it to the plugin.
        """

    def retire(self, memory_id: str) -> None:
        """Archive a memory."""

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        """Give how well each of `others` fits `text`. From about 0.8 on, it is on the subject."""
