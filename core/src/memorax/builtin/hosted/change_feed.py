"""Follow the change feed, and queue the memories that may be sent."""

import time
from pathlib import Path

from memorax import sdk
from memorax.builtin.hosted.ledger import Entry, Feed, Ledger
from memorax.builtin.hosted.workspaces import workspace_of


def made_at(record: sdk.Record) -> float:
    assert record.created_at, "only a line of an import may lack its date"
    return record.created_at.timestamp()


def feed_from_now(host: sdk.HomeHost, destination: str) -> Feed:
    return Feed(destination, time.time(), host.changes().cursor)


def scopes(host: sdk.HomeHost) -> dict[str, sdk.Scope]:
    return {scope.id: scope for scope in host.scopes()}


def fetch(host: sdk.HomeHost, entries: list[Entry]) -> dict[str, sdk.Record]:
    """Give, by id, those of one scope's entries that may still be sent."""
    records = host.fetch([(entry.scope, entry.id) for entry in entries])
    return {record.id: record for record in records if _may_be_sent(record)}


def queue_news(host: sdk.HomeHost, book: Ledger) -> None:
    if feed := book.feed():
        for page in host.follow(feed.cursor):
            if page.cursor != feed.cursor:
                _queue(host, book, page, feed.since)


def _may_be_sent(record: sdk.Record) -> bool:
    is_own = not (record.source.is_copy or record.notes.managed or record.is_personal)
    holds = record.status is sdk.Status.ACTIVE and not record.notes.wrong
    return is_own and holds and _was_said(record)


def _was_said(record: sdk.Record) -> bool:
    """An imported line without a date is dated now, so the date alone does not tell."""
    if record.kind == "turn":
        return bool(record.source.client and record.assistant)
    return record.notes.saved


def _queue(host: sdk.HomeHost, book: Ledger, page: sdk.Changes, since: float) -> None:
    new, withheld, gone = [], [], []
    known: dict[str, sdk.Scope] = {}
    for change in page.changes:
        record = change.record
        if not (record and _may_be_sent(record)):
            gone.append((change.scope, change.id))
        elif made_at(record) >= since:
            known = known or scopes(host)
            mark = sdk.digest(f"{record.id}\0{made_at(record)}")[:20]
            if change.scope in known and (entry := _entry(mark, record, known[change.scope])):
                new.append(entry)
            else:
                withheld.append(mark)
    book.advance(page.cursor, new, withheld, gone)


def _entry(mark: str, record: sdk.Record, scope: sdk.Scope) -> Entry | None:
    root, is_repository = Path(scope.folder or scope.name), scope.kind == "repository"
    workspace = workspace_of(scope.id, scope.remote, root, is_repository=is_repository)
    if not workspace or scope.is_closed:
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
