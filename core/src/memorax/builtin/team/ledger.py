"""The local record of sharing choices and sync progress. It holds no memory's text.

Commands and the backend's pass write to it at the same time, hence SQLite.
"""

import contextlib
import enum
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs
from filelock import FileLock

from memorax import sdk


class Choice(enum.StrEnum):
    NONE = ""
    SHARED = "shared"
    PRIVATE = "private"
    """Unshared by id. Sharing the whole project leaves it out."""
    LAPSED = "lapsed"
    """Unshared with its project, or on another machine."""


@attrs.frozen(kw_only=True)
class Entry:
    scope: str
    id: str
    choice: Choice = attrs.field(default=Choice.NONE, converter=Choice)
    asked: bool = False
    """The user made `choice` here, and the store has yet to hear of it."""
    due: int = 0
    """Counts the changes here since it was last in step."""
    changed_at: int = 0
    stamp: str = ""
    """Of the row as it was last seen."""
    sent: str = ""
    """The stamp of the last write that was tried, which may have landed just before a crash."""
    owner: str = ""
    linked: bool = False
    """The memory here and a live row follow each other."""
    base: str = ""
    """The digests of what both last agreed on."""
    problem: str = ""

    @property
    def key(self) -> str:
        return f"{self.scope}/{self.id}"


@attrs.frozen(kw_only=True)
class Progress:
    cursor: int = 0
    seen: str = ""
    """The store's version and this home's projects, when all rows were last compared."""
    answered: int = 0
    """The last request for a pass that was served."""
    tried_at: float = 0
    synced_at: float = 0
    error: str = ""
    written_at: float = 0
    compacted_at: float = 0
    writes: int = 0
    """Since the last compaction."""
    unread: tuple[str, ...] = ()
    """The projects that `cursor` passed over while they were closed."""


_TABLES = """
CREATE TABLE IF NOT EXISTS entries (
    scope TEXT, id TEXT, choice TEXT DEFAULT '', asked INT DEFAULT 0, due INT DEFAULT 0,
    changed_at INT DEFAULT 0, stamp TEXT DEFAULT '', sent TEXT DEFAULT '', owner TEXT DEFAULT '',
    linked INT DEFAULT 0, base TEXT DEFAULT '', problem TEXT DEFAULT '', PRIMARY KEY (scope, id));
CREATE INDEX IF NOT EXISTS due_entries ON entries (due) WHERE due > 0;
CREATE TABLE IF NOT EXISTS whole (scope TEXT PRIMARY KEY, is_listed INT);
CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value);
"""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


@attrs.frozen
class Ledger:
    """Each method is one transaction."""

    _db: sqlite3.Connection

    def progress(self) -> Progress:
        return sdk.parse_json(str(self._state("progress") or "{}"), Progress)

    def note(self, progress: Progress) -> None:
        with self._db:
            value = json.dumps(attrs.asdict(progress))
            self._db.execute("REPLACE INTO state VALUES ('progress', ?)", [value])

    def request_pass(self) -> int:
        with self._db:
            self._db.execute(
                "INSERT INTO state VALUES ('requests', 1) "
                "ON CONFLICT (name) DO UPDATE SET value = value + 1"
            )
            return self.requests()

    def requests(self) -> int:
        return int(self._state("requests") or 0)

    def entry(self, scope: str, memory_id: str) -> Entry:
        found = self._entries("scope = ? AND id = ?", scope, memory_id)
        return found[0] if found else Entry(scope=scope, id=memory_id)

    def entries(self) -> list[Entry]:
        return self._entries("1")

    def due(self) -> list[Entry]:
        return self._entries("due > 0")

    def problems(self) -> list[Entry]:
        return self._entries("problem != ''")

    def scopes(self) -> set[str]:
        return {scope for (scope,) in self._db.execute("SELECT DISTINCT scope FROM entries")}

    def whole_scopes(self) -> dict[str, bool]:
        """Give those shared as a whole, and whether their earlier memories have entries yet."""
        return dict(map(tuple, self._db.execute("SELECT scope, is_listed FROM whole")))

    def choose(self, scope: str, ids: Iterable[str], choice: Choice) -> None:
        with self._db:
            self._db.executemany(
                "INSERT INTO entries (scope, id, choice, asked, due, changed_at) "
                "VALUES (?, ?, ?, 1, 1, ?) ON CONFLICT (scope, id) "
                "DO UPDATE SET choice = excluded.choice, asked = 1, due = due + 1",
                [(scope, memory_id, choice, now_ms()) for memory_id in ids],
            )

    def share_scope(self, scope: str) -> None:
        with self._db:
            self._db.execute("REPLACE INTO whole VALUES (?, 0)", [scope])
            self._db.execute(
                "UPDATE entries SET choice = '', asked = 0, due = due + 1 "
                "WHERE scope = ? AND choice = 'lapsed'",
                [scope],
            )

    def note_listed(self, scope: str) -> None:
        with self._db:
            self._db.execute("UPDATE whole SET is_listed = 1 WHERE scope = ?", [scope])

    def unshare_scope(self, scope: str, *, owner: str | None = None) -> None:
        """With `owner`, also take back those of their rows that this home does not follow."""
        with self._db:
            self._db.execute("DELETE FROM whole WHERE scope = ?", [scope])
            self._db.execute(
                "UPDATE entries SET choice = iif(choice = 'private', choice, 'lapsed'), asked = 1, "
                "due = due + 1 WHERE scope = ? AND (choice = 'shared' OR owner = ?)",
                [scope, owner],
            )

    def mark_changed(self, keys: Iterable[tuple[str, str]]) -> None:
        with self._db:
            self._db.executemany(
                "INSERT INTO entries (scope, id, due, changed_at) VALUES (?, ?, 1, ?) ON CONFLICT "
                "(scope, id) DO UPDATE SET due = due + 1, changed_at = excluded.changed_at",
                [(*key, now_ms()) for key in keys],
            )

    def save(self, entries: Iterable[Entry], *, settled: bool) -> None:
        """A choice that the user made since an entry was read stays, and stays due."""
        rows = [attrs.asdict(entry) | {"settled": settled} for entry in entries]
        with self._db:
            for statement in (
                "INSERT OR IGNORE INTO entries (scope, id) VALUES (:scope, :id)",
                "UPDATE entries SET stamp = :stamp, sent = :sent, owner = :owner, base = :base, "
                "linked = :linked, problem = :problem WHERE scope = :scope AND id = :id",
                "UPDATE entries SET choice = :choice, asked = asked AND NOT :settled, "
                "due = iif(:settled, 0, due) WHERE scope = :scope AND id = :id AND due = :due",
            ):
                self._db.executemany(statement, rows)

    def _entries(self, condition: str, *values: str) -> list[Entry]:
        found = self._db.execute(f"SELECT * FROM entries WHERE {condition}", values)
        return [Entry(**row) for row in found]

    def _state(self, name: str) -> int | str | None:
        found = self._db.execute("SELECT value FROM state WHERE name = ?", [name]).fetchone()
        return found[0] if found else None


def ledger_file(host: sdk.HomeHost) -> Path:
    return host.connection_folder / "ledger.sqlite"


def pass_lock(host: sdk.HomeHost) -> FileLock:
    """Held during a pass, and while the membership changes."""
    return FileLock(host.connection_folder / "pass.lock")


@contextlib.contextmanager
def open_ledger(host: sdk.HomeHost) -> Iterator[Ledger]:
    path = ledger_file(host)
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as database:
            database.row_factory = sqlite3.Row
            database.executescript(_TABLES)
            yield Ledger(database)
    except sqlite3.Error as error:
        raise sdk.Refusal(
            f"cannot use {path}: {error}.", "if it is damaged, remove it and share again."
        ) from error
