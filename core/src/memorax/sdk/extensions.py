"""The values that pass between the core and a plugin that extends it."""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from memorax.sdk.hosts import Host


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
    is_off: bool = False
    """A project rule forbids keeping anything of it."""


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
    everywhere: bool = False
    """It holds in all projects."""
    author: str = ""
    """The teammate who shared it. Empty for the user's own."""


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
    memories: tuple[str, ...] = ()
    """The ids of the memories that it tells. The trace keeps them, and not the text."""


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
class Landmark:
    """A place in a project's code that a newcomer should know."""

    role: str
    """Either "entry", for a way into the code, or "type", for one that it is built around."""
    name: str
    path: str
    """Relative to the project's root."""
    note: str = ""
    """A few words on what it is."""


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
    section: str = "From plugins"
    """Its heading in `memorax --help`: one of those that are there, or a new one."""


@attrs.frozen(kw_only=True)
class Tool:
    """An MCP tool. Every context pays for its words, so keep them few."""

    name: str
    description: str
    required: Mapping[str, object]
    """The JSON schema of each argument. Arguments are checked before `run`."""
    optional: Mapping[str, object] = attrs.field(factory=dict)
    run: Callable[["Host", Mapping[str, object]], str]
    read_only: bool = False
    destructive: bool = False
    """It can take something away. Clients may then ask the user before a call."""
