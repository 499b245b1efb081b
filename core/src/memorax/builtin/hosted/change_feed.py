"""Follow the change feed, and queue the memories that may be sent."""

import time
from pathlib import Path

from memorax import sdk
from memorax.builtin.hosted.ledger import Entry, Feed, Ledger
from memorax.builtin.hosted.uploads import Uploads
from memorax.builtin.hosted.workspaces import workspace_of


def made_at(record: sdk.Record) -> float:
    assert record.created_at, "only a line of an import may lack its date"
    return record.created_at.timestamp()


def feed_from_now(host: sdk.HomeHost, destination: str) -> Feed:
    return Feed(destination, time.time(), host.changes().cursor)


def scopes(host: sdk.HomeHost) -> dict[str, sdk.Scope]:
    return {scope.id: scope for scope in host.scopes()}


def fetch(host: sdk.HomeHost, entries: list[Entry], uploads: Uploads) -> dict[str, sdk.Record]:
    """Give, by id, those of one scope's entries that may still be sent."""
    records = host.fetch([(entry.scope, entry.id) for entry in entries])
    return {record.id: record for record in filter(uploads.allows, records) if _may_be_sent(record)}


def queue_news(host: sdk.HomeHost, book: Ledger, uploads: Uploads) -> None:
    if feed := book.feed():
        for page in host.follow(feed.cursor):
            now, known = time.time(), scopes(host)
            # The feed passes over a closed project, but a later edit brings its memory up again.
            book.note_closed([scope.id for scope in known.values() if scope.is_closed], now)
            if page.cursor != feed.cursor:
                kept_in = _made_before_opening(host, page, book.closed_until())
                allowed = {
                    (change.scope, change.id): known[change.scope]
                    for change in page.changes
                    if change.record and uploads.allows(change.record)
                    if change.scope in known and (change.scope, change.id) not in kept_in
                }
                _queue(book, page, feed.since, allowed)


def _made_before_opening(
    host: sdk.HomeHost, page: sdk.Changes, closed_until: dict[str, float]
) -> set[tuple[str, str]]:
    """Give those that a once closed project held, though they may have moved since."""
    suspects = [
        (change, scope)
        for change in page.changes
        for scope, until in closed_until.items()
        if change.record and made_at(change.record) <= until
    ]
    keys = [(scope, change.id) for change, scope in suspects if scope != change.scope]
    earlier = host.changes(keys=keys).changes if keys else []
    moved = {(change.scope, change.id) for change in earlier if change.withdrawn}
    return {(c.scope, c.id) for c, scope in suspects if scope == c.scope or (scope, c.id) in moved}


def _may_be_sent(record: sdk.Record) -> bool:
    is_own = not (record.source.is_copy or record.notes.managed or record.is_personal)
    holds = record.status is sdk.Status.ACTIVE and not record.notes.wrong
    return is_own and holds and _was_said(record)


def _was_said(record: sdk.Record) -> bool:
    """An imported line without a date is dated now, so the date alone does not tell."""
    if record.kind == "turn":
        return bool(record.source.client and record.assistant)
    return record.notes.saved


def _queue(
    book: Ledger, page: sdk.Changes, since: float, allowed: dict[tuple[str, str], sdk.Scope]
) -> None:
    new, withheld, gone = [], [], []
    for change in page.changes:
        record = change.record
        if not (record and _may_be_sent(record)):
            gone.append((change.scope, change.id))
        elif made_at(record) >= since:
            scope = allowed.get((change.scope, change.id))
            mark = sdk.digest(f"{record.id}\0{made_at(record)}")[:20]
            if scope and (entry := _entry(mark, record, scope)):
                new.append(entry)
            else:
                withheld.append(mark)
    book.advance(page.cursor, new, withheld, gone)


def _entry(mark: str, record: sdk.Record, scope: sdk.Scope) -> Entry | None:
    root, is_repository = Path(scope.folder or scope.name), scope.kind == "repository"
    workspace = workspace_of(scope.id, scope.remote, root, is_repository=is_repository)
    if not workspace:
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
