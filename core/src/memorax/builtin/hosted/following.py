"""Reading the store: which memories are to be sent, and what they say by now."""

import time
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.hosted.ledger import Entry, Feed, Ledger
from memorax.builtin.hosted.workspaces import workspace_of


@attrs.frozen
class _Source:
    client: str = ""
    author: str = ""
    checkout: str = ""
    """Empty for a copy from another machine."""


@attrs.frozen
class _Notes:
    managed: bool = False
    wrong: bool = False
    saved: bool = False


@attrs.frozen
class Record:
    id: str
    kind: str
    session: str
    created_at: datetime
    text: str
    user: str
    assistant: str
    status: str
    source: _Source
    notes: _Notes

    @property
    def may_be_sent(self) -> bool:
        is_own = bool(self.source.checkout) and not (self.source.author or self.notes.managed)
        return is_own and self.status == "active" and not self.notes.wrong and self._was_said()

    def _was_said(self) -> bool:
        """An imported line without a date is dated now, so the date alone does not tell."""
        if self.kind == "turn":
            return bool(self.source.client and self.assistant)
        return self.notes.saved


@attrs.frozen
class Scope:
    id: str
    kind: str
    name: str
    remote: str
    folder: str
    is_confined: bool
    mode: str

    @property
    def is_open(self) -> bool:
        return not (self.is_confined or self.mode == "off")


@attrs.frozen
class _Change:
    scope: str
    id: str
    record: Record | None


@attrs.frozen
class _Changes:
    changes: list[_Change]
    cursor: int
    more: bool


def feed_from_now(host: sdk.HomeHost, destination: str) -> Feed:
    return Feed(destination, time.time(), sdk.structure(host.call("changes"), _Changes).cursor)


def scopes(host: sdk.HomeHost) -> dict[str, Scope]:
    return {each.id: each for each in sdk.structure(host.call("scopes")["scopes"], list[Scope])}


def fetch(host: sdk.HomeHost, entries: list[Entry]) -> dict[str, Record]:
    """Give, by id, those of one scope's entries that may still be sent."""
    keys = [(entry.scope, entry.id) for entry in entries]
    records = sdk.structure(host.call("fetch", keys=keys)["records"], list[Record])
    return {record.id: record for record in records if record.may_be_sent}


def queue_news(host: sdk.HomeHost, book: Ledger) -> None:
    while feed := book.feed():
        page = sdk.structure(host.call("changes", after=feed.cursor), _Changes)
        if page.cursor != feed.cursor:
            _queue(host, book, page, feed.since)
        if not page.more:
            return


def _queue(host: sdk.HomeHost, book: Ledger, page: _Changes, since: float) -> None:
    new, withheld, gone = [], [], []
    known: dict[str, Scope] = {}
    for change in page.changes:
        record = change.record
        if not (record and record.may_be_sent):
            gone.append((change.scope, change.id))
        elif record.created_at.timestamp() >= since:
            known = known or scopes(host)
            mark = sdk.digest(f"{record.id}\0{record.created_at.timestamp()}")[:20]
            if change.scope in known and (entry := _entry(mark, record, known[change.scope])):
                new.append(entry)
            else:
                withheld.append(mark)
    book.advance(page.cursor, new, withheld, gone)


def _entry(mark: str, record: Record, scope: Scope) -> Entry | None:
    root, is_repository = Path(scope.folder or scope.name), scope.kind == "repository"
    workspace = workspace_of(scope.id, scope.remote, root, is_repository=is_repository)
    if not (workspace and scope.is_open):
        return None
    return Entry(
        mark=mark,
        scope=scope.id,
        id=record.id,
        slug=workspace.slug,
        rule=workspace.rule,
        client=record.source.client,
        session=record.session,
        is_fact=bool(record.text),
        size=len(record.text + record.user + record.assistant),
        queued_at=time.time(),
    )
