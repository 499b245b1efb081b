"""The durable queue and the service's last answers. It holds ids and numbers, never a text."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.hosted.workspaces import Workspace

_FILE = "ledger.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS feed (destination TEXT, since REAL, cursor INTEGER);
CREATE TABLE IF NOT EXISTS queue (
    mark TEXT PRIMARY KEY, scope TEXT, id TEXT, slug TEXT, rule TEXT, client TEXT, session TEXT,
    is_fact INTEGER, size INTEGER, queued_at REAL,
    batch TEXT DEFAULT '', strikes INTEGER DEFAULT 0, refusal TEXT DEFAULT '');
CREATE TABLE IF NOT EXISTS settled (mark TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS closed (scope TEXT PRIMARY KEY, until REAL);
CREATE TABLE IF NOT EXISTS parts (key TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS troubles (
    feature TEXT PRIMARY KEY, cause TEXT, count INTEGER, retry_at REAL);
CREATE TABLE IF NOT EXISTS quotas (feature TEXT PRIMARY KEY, remaining INTEGER, total INTEGER);
"""


@attrs.frozen
class Feed:
    destination: str
    since: float
    cursor: int


@attrs.frozen
class Entry:
    mark: str
    """Names a memory in whichever scope it is."""
    scope: str
    id: str
    slug: str
    rule: str
    client: str
    session: str
    is_fact: bool
    size: int
    queued_at: float
    batch: str = ""
    """Fixed before the first attempt, so that each later one has the same idempotency key."""
    strikes: int = 0
    refusal: str = ""

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.slug, self.rule)


@attrs.frozen
class Trouble:
    """Failures in a row."""

    cause: str = ""
    count: int = 0
    retry_at: float = 0


@attrs.frozen
class Ledger:
    """Every change is on disk when its method returns."""

    folder: Path
    _db: sqlite3.Connection

    def feed(self) -> Feed | None:
        row = self._db.execute("SELECT * FROM feed").fetchone()
        return Feed(*row) if row else None

    def is_for(self, destination: str) -> bool:
        return self._holds("feed WHERE destination = ?", destination)

    def begin(self, feed: Feed) -> None:
        with self._db:
            self._db.execute("INSERT INTO feed VALUES (?, ?, ?)", attrs.astuple(feed))

    def advance(
        self, cursor: int, new: list[Entry], withheld: list[str], gone: list[tuple[str, str]]
    ) -> None:
        with self._db:
            self._db.executemany("DELETE FROM queue WHERE scope = ? AND id = ?", gone)
            self._settle(withheld)
            for entry in new:
                if not self._holds("settled WHERE mark = ?", entry.mark):
                    moved = "DELETE FROM queue WHERE mark = ? AND scope != ?"
                    self._db.execute(moved, (entry.mark, entry.scope))
                    row = attrs.astuple(entry)
                    places = ", ".join("?" * len(row))
                    self._db.execute(f"INSERT OR IGNORE INTO queue VALUES ({places})", row)
            self._db.execute("UPDATE feed SET cursor = ?", (cursor,))

    def note_closed(self, scopes: list[str], until: float) -> None:
        """What these projects hold by then is never sent, though it may be queued already."""
        with self._db:
            self._db.executemany("REPLACE INTO closed VALUES (?, ?)", [(s, until) for s in scopes])
            self._settle([entry.mark for entry in self.entries() if entry.scope in scopes])

    def closed_until(self) -> dict[str, float]:
        return dict(self._db.execute("SELECT * FROM closed"))

    def entries(self) -> list[Entry]:
        return [Entry(*row) for row in self._db.execute("SELECT * FROM queue ORDER BY rowid")]

    def update(self, entries: Iterable[Entry]) -> None:
        with self._db:
            self._db.executemany(
                "UPDATE queue SET batch = ?, strikes = ?, refusal = ? WHERE mark = ?",
                [(each.batch, each.strikes, each.refusal, each.mark) for each in entries],
            )

    def remove(self, entries: Iterable[Entry]) -> None:
        """They may be queued again, as after a restore."""
        with self._db:
            self._db.executemany("DELETE FROM queue WHERE mark = ?", [(e.mark,) for e in entries])

    def settle(self, entries: Iterable[Entry]) -> None:
        """They are never queued again."""
        with self._db:
            self._settle([entry.mark for entry in entries])
            if not self._holds("queue WHERE batch != ''"):
                self._db.execute("DELETE FROM parts")

    def has_part(self, key: str) -> bool:
        return self._holds("parts WHERE key = ?", key)

    def add_part(self, key: str) -> None:
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO parts VALUES (?)", (key,))

    def trouble(self, feature: str) -> Trouble:
        query = "SELECT cause, count, retry_at FROM troubles WHERE feature = ?"
        return Trouble(*self._db.execute(query, (feature,)).fetchone() or ())

    def set_trouble(self, feature: str, trouble: Trouble) -> None:
        if trouble != self.trouble(feature):
            with self._db:
                row = (feature, *attrs.astuple(trouble))
                self._db.execute("REPLACE INTO troubles VALUES (?, ?, ?, ?)", row)

    def quotas(self) -> dict[str, tuple[int, int]]:
        """Give what remains and the limit, by feature."""
        rows = self._db.execute("SELECT * FROM quotas ORDER BY feature")
        return {feature: (remaining, limit) for feature, remaining, limit in rows}

    def set_quota(self, feature: str, remaining: int, limit: int) -> None:
        with self._db:
            self._db.execute("REPLACE INTO quotas VALUES (?, ?, ?)", (feature, remaining, limit))

    def forget_answers(self) -> None:
        with self._db:
            self._db.execute("DELETE FROM troubles")
            self._db.execute("DELETE FROM quotas")

    def _settle(self, marks: list[str]) -> None:
        rows = [(mark,) for mark in marks]
        self._db.executemany("INSERT OR IGNORE INTO settled VALUES (?)", rows)
        self._db.executemany("DELETE FROM queue WHERE mark = ?", rows)

    def _holds(self, rows: str, *values: str) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM {rows} LIMIT 1", values).fetchone())


@contextlib.contextmanager
def opened(folder: Path) -> Iterator[Ledger]:
    path = folder / _FILE
    if not path.exists():
        path.touch(mode=0o600)
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript(_SCHEMA)
            yield Ledger(folder, database)
    except sqlite3.DatabaseError as error:
        raise sdk.Refusal(
            f"the queue {path} cannot be used: {error}.",
            "check the free space. If it is damaged, `memorax account disconnect` and connect.",
        ) from error


def delete(folder: Path) -> None:
    for path in folder.glob(f"{_FILE}*"):
        path.unlink(missing_ok=True)
