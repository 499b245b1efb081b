"""The durable record that the core keeps for each session of each client."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Source
from memorax.scope.drafts import Drafts
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

_KEPT_IN_MEMORY = 256
_MOST_LISTENERS = 32
_LATEST_OPEN = 3
_RETENTION_SECONDS = 180 * 24 * 3600
_ABANDONED_SECONDS = 60
logger = logging.getLogger(__name__)


@attrs.define(kw_only=True)
class Listener:
    """What tools' results have told one context: the session's own, or a subagent's."""

    told: list[str] = attrs.field(factory=list)
    characters: int = 0
    awaits: tuple[str, ...] = ()
    """The lessons whose outcome the next command will show."""
    seen: set[str] = attrs.field(factory=set, init=False)
    """The files that were looked up. After a restart they are again, and `told` holds."""


@attrs.define(kw_only=True)
class Session:
    client: str
    id: str
    checkout: str = ""
    """Pins the scope. It names the checkout, so the session follows a change of remote."""
    folder: Path | None = None
    prompt: sdk.PromptSubmitted | None = None
    prompt_answered: bool = False
    drafts: Drafts = attrs.field(factory=Drafts)
    first_hook: datetime | None = None
    """None in the records of the first release."""
    kept_out: bool = False
    """A project rule has held for it, or the user has forgotten it."""
    context_since: datetime | None = None
    """The model still sees the session's turns from then on; None means all of them."""
    shown: list[str] = attrs.field(factory=list)
    pointed: dict[str, float] = attrs.field(factory=dict)
    """The memories that got a pointer, each with its odds at that time."""
    shown_characters: int = 0
    asked: list[list[str]] = attrs.field(factory=list, init=False)
    """The terms of the latest prompts. They are not written, so there is nothing to erase."""
    prompts: int = 0
    context_opened: bool = False
    offered: list[str] = attrs.field(factory=list)
    is_briefed: bool = False
    listeners: dict[str, Listener] = attrs.field(factory=dict)
    notified: bool = False
    strayed: bool = False
    """It has worked in another project, of which nothing may be stored in the pinned one."""
    read_guarded_at: datetime | None = None
    """When a tool last opened a file of such a project, from the pinned one's folder."""
    is_in_guarded_work: bool = False

    @property
    def is_guarded(self) -> bool:
        return self.is_in_guarded_work or self.read_guarded_at is not None

    def listener(self, agent: str) -> Listener:
        if agent not in self.listeners and len(self.listeners) >= _MOST_LISTENERS:
            del self.listeners[next(name for name in self.listeners if name)]
        return self.listeners.setdefault(agent, Listener())

    def holds(self, source: Source, at: datetime) -> bool:
        """Whether the model still sees the turn that made a memory."""
        is_own = source.session == self.id and (
            not self.client or source.client in (self.client, "")
        )
        return is_own and at >= (self.context_since or at)

    def clear_context(self, at: datetime) -> None:
        if self.context_since is None or at > self.context_since:
            self.context_since, self.shown, self.shown_characters = at, [], 0
            self.context_opened, self.offered, self.pointed = False, [], {}
            self.asked, self.is_briefed = [], False
            self.listeners.pop("", None)


class Sessions:
    def __init__(self, home: Home) -> None:
        self._folder = Path(home.sessions)
        self._recent: dict[Path, Session] = {}

    def get(self, client: str, session_id: str) -> Session:
        path = self._path(client, session_id)
        session = self._recent.pop(path, None) or _read(path)
        session = session or Session(client=client, id=session_id, first_hook=datetime.now(UTC))
        self._recent[path] = session
        if len(self._recent) > _KEPT_IN_MEMORY:
            del self._recent[next(iter(self._recent))]
        return session

    def with_open_turns(self) -> list[Session]:
        """Give the latest few, of those that this backend has heard of."""
        waiting = [s for s in self._recent.values() if s.prompt and s.prompt.turn]
        return [session for session in waiting if not session.prompt_answered][-_LATEST_OPEN:]

    def exists(self, client: str, session_id: str) -> bool:
        return self._path(client, session_id).exists()

    def written_at(self, client: str, session_id: str) -> datetime | None:
        try:
            return datetime.fromtimestamp(self._path(client, session_id).stat().st_mtime, UTC)
        except FileNotFoundError:
            return None

    def save(self, session: Session) -> None:
        """Write if the disk allows. Recall does not depend on it: the record is in memory too."""
        with contextlib.suppress(OSError):
            self.write(session)

    def write(self, session: Session) -> None:
        # Not synced: after a power cut a lost record costs a repeated recall, not a memory.
        path = self._path(session.client, session.id)
        write_atomically(path, codec.encode(session), durable=False)

    def forget_prompts(self, unwanted: Callable[[str], bool]) -> None:
        for session in self._all():
            if session.prompt and unwanted(session.prompt.prompt):
                session.prompt = None
                self.write(session)
            if session.drafts.forget(unwanted):
                self.write(session)

    def keep_out(self, is_forgotten: Callable[[Session], bool]) -> None:
        """See that no turn of these, open or missed, is stored later."""
        for session in filter(is_forgotten, self._all()):
            session.prompt, session.drafts, session.kept_out = None, Drafts(), True
            self.write(session)

    def remove_expired(self) -> None:
        for path in self._folder.iterdir():
            # A name with a leading dot is a write that a kill cut short.
            limit = _ABANDONED_SECONDS if path.name.startswith(".") else _RETENTION_SECONDS
            with contextlib.suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > limit:
                    path.unlink()

    def _all(self) -> Iterator[Session]:
        paths = self._folder.glob("*.json")
        return filter(None, (self._recent.get(path) or _read(path) for path in paths))

    def _path(self, client: str, session_id: str) -> Path:
        return self._folder / f"{codec.derive_id(client, session_id)}.json"


def _read(path: Path) -> Session | None:
    try:
        return codec.decode(path.read_bytes(), Session, str(path))
    except FileNotFoundError:
        return None
    except MemoraxError as error:
        logger.warning("%s It is started afresh.", error)
        return None
