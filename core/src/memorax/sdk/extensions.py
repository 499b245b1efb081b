"""What a plugin that extends MemoraX is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol, TypeVar

import attrs

from memorax.settings.errors import MemoraxError

_T = TypeVar("_T")


class Refusal(MemoraxError):
    """Raise this, as `Refusal(cause, hint)`, for a failure that the user or agent can act on."""


@attrs.frozen(kw_only=True)
class Project:
    scope: str
    """The id of its scope. With a remote, it is the same on every machine."""
    remote: str
    """Such as "github.com/acme/api". Empty if there is none."""
    root: Path
    """The top of the work tree or, outside a repository, the folder. Chats without a project
    share one in the MemoraX home."""
    main_root: Path
    """For a linked worktree, the main one. Otherwise `root`."""
    is_repository: bool
    branch: str
    """Empty outside a repository, and for a detached HEAD."""
    is_confined: bool
    """A project rule forbids anything of it to reach other projects, or leave the machine."""


@attrs.frozen(kw_only=True)
class StoredMemory:
    id: str
    user: str
    """For a turn, the user's own words without pastes and one-off leave."""
    text: str
    created_at: datetime
    client: str
    session: str
    branch: str
    data: dict[str, object]
    files: tuple[str, ...] = ()
    unfinished: bool = False


@attrs.frozen(kw_only=True)
class Job:
    """Work for a client's headless mode."""

    prompt: str
    folder: Path
    """Where it runs, and what it may read."""
    writable: Path
    """The one folder that it has to write in."""


@attrs.frozen(kw_only=True)
class Runner:
    """A process to start, with `environment` added to your own. A job's runs in its folder."""

    argv: tuple[str, ...]
    stdin: str = ""
    environment: Mapping[str, str] = attrs.field(factory=dict)


class HomeHost(Protocol):
    """MemoraX as a whole. What the backend refuses is raised as a `Refusal`, which may pass."""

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

    def call(self, operation: str, /, **request: object) -> dict[str, Any]:
        """Ask the backend, which starts if need be. `docs/extensions.md` lists the operations.

        Name the project by `scope=`; a `Host` adds its own. `structure` reads the response.
        """

    def sign_in_link(self) -> str:
        """Give a link that lets one browser into the plugin's pages. It works once."""

    def wake(self) -> None:
        """Have the backend, which starts if need be, run the plugin's background work soon."""


class Host(HomeHost, Protocol):
    """MemoraX, as seen from one project."""

    @property
    def project(self) -> Project: ...

    def runner(self, client: str, job: Job) -> Runner:
        """Ask a client's plugin for a headless run, whose turns are not captured."""

    # The rest call the backend, and start it if need be.

    def memories(
        self, kind: str, *, limit: int, this_branch: bool = False, attended: bool = False
    ) -> list[StoredMemory]:
        """Give the project's newest active memories of a kind, such as "turn", newest first.

        `attended` gives what the user sat through: no headless run, but the unfinished turns too,
        whose `text` is empty.
        """

    def save(self, kind: str, key: str, text: str, data: Mapping[str, str]) -> str:
        """Keep one live memory per kind and key, redacted and with history, and give its id.

        Search finds it; automatic recall leaves it to the plugin.
        """

    def retire(self, memory_id: str) -> None:
        """Archive a memory."""

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        """Give how well each of `others` fits `text`. From about 0.8 on, it is on the subject."""


@attrs.frozen(kw_only=True)
class Prompt:
    client: str
    session: str
    typed: str
    """The user's own words, without pastes and private text."""
    number: int
    """1 for a session's first prompt."""
    opens_context: bool
    """The first prompt of the session, or the first since a compaction."""


@attrs.frozen(kw_only=True)
class Opening:
    client: str
    session: str
    is_subagent: bool


@attrs.frozen(kw_only=True)
class Offer:
    """Text for the model. It is quoted in a frame, and cut to what is left of the one budget."""

    key: str
    """An offer is made once per key and context."""
    title: str
    text: str
    priority: int = 0
    """Higher ones are served first."""
    by_user: bool = False
    """The user wrote it in order to be told, so it does not count against a brief's limit."""


@attrs.frozen(kw_only=True)
class Notice:
    """One line for the user, where the client can show one. The model is not told."""

    text: str


@attrs.frozen(kw_only=True)
class Found:
    """A search result from outside the store."""

    id: str
    kind: str
    text: str
    created_at: datetime


@attrs.frozen(kw_only=True)
class Document:
    """A file that joins search. Automatic recall never offers it."""

    kind: str
    path: str
    """Relative to the project's root."""
    text: str


@attrs.frozen(kw_only=True)
class PageRequest:
    method: str
    """GET or POST. A POST is known to come from one of the plugin's own pages."""
    path: str
    """Below the plugin's address: "" for its first page. Link to others by relative paths."""
    query: Mapping[str, str]
    body: bytes


@attrs.frozen(kw_only=True)
class Page:
    body: bytes
    content_type: str


@attrs.frozen(kw_only=True)
class Command:
    name: str
    target: str
    """A click command as "module:name", imported only when needed. Its `obj` is a `Host`."""


@attrs.frozen(kw_only=True)
class Tool:
    """An MCP tool. Every context pays for its words, so keep them few."""

    name: str
    description: str
    required: Mapping[str, object]
    """The JSON schema of each argument. Arguments are checked before `run`."""
    optional: Mapping[str, object] = attrs.field(factory=dict)
    run: Callable[[Host, Mapping[str, object]], str]
