"""Group the queue into batches, and send those that are due."""

import contextlib
import functools
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import attrs
import filelock

from memorax import sdk
from memorax.builtin.hosted import accounts, change_feed, health, ledger, notices, service
from memorax.builtin.hosted.accounts import Account
from memorax.builtin.hosted.ledger import Entry, Ledger
from memorax.builtin.hosted.payloads import fit_to_leave, messages_of, requests_for
from memorax.builtin.hosted.service import Failed

_MAX_TURNS, _MAX_CHARACTERS, _IDLE_SECONDS = 8, 128_000, 600
_REQUEST_SECONDS = 15
_MAX_QUICK_RETRY_SECONDS = 5
_STRIKES = 3


@attrs.define
class Tally:
    sent: int = 0
    failure: Failed | None = None


def lock(folder: Path) -> filelock.FileLock:
    """Held by whoever sends or replaces the queue."""
    return filelock.FileLock(folder / "sending.lock", mode=0o600)


def send_due(host: sdk.HomeHost) -> float | None:
    """Give the seconds until there is more to send."""
    with _sender(host) as sender:
        if sender is None:
            return None
        book = sender.book
        _close_batches(book, idle_since=time.time() - _IDLE_SECONDS)
        if book.trouble(health.WRITE).retry_at <= time.time():
            sender.send_batches()
        waiting = [entry for entry in book.entries() if not entry.refusal]
        due = [buffer[-1].queued_at + _IDLE_SECONDS for buffer in _buffers(waiting)]
        if any(entry.batch for entry in waiting):
            due.append(book.trouble(health.WRITE).retry_at)
    return max(min(due) - time.time(), 0) if due else None


def flush(host: sdk.HomeHost) -> Tally:
    """Send everything now, with what was refused before."""
    with _sender(host) as sender:
        if sender is None:
            return Tally()
        sender.book.update(attrs.evolve(entry, refusal="") for entry in sender.book.entries())
        _close_batches(sender.book, idle_since=float("inf"))
        return sender.send_batches()


def _buffers(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Group what has no batch yet by session, within the limits. A fact travels alone."""
    sessions: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        if entry.batch:
            continue
        key = (entry.mark,) if entry.is_fact else (entry.scope, entry.client, entry.session)
        buffer = sessions.setdefault(key, [])
        size = sum(each.size for each in (*buffer, entry))
        if buffer and (len(buffer) == _MAX_TURNS or size > _MAX_CHARACTERS):
            # Nothing more can join it, so it has been idle for long enough.
            yield [attrs.evolve(each, queued_at=0) for each in buffer]
            buffer.clear()
        buffer.append(entry)
    yield from sessions.values()


def _close_batches(book: Ledger, idle_since: float) -> None:
    book.update(
        attrs.evolve(entry, batch=buffer[0].mark)
        for buffer in _buffers(book.entries())
        if buffer[0].is_fact or len(buffer) == _MAX_TURNS or buffer[-1].queued_at <= idle_since
        for entry in buffer
    )


@attrs.frozen
class _Sender:
    host: sdk.HomeHost
    account: Account
    book: Ledger

    def send_batches(self) -> Tally:
        batches: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in self.book.entries():
            if entry.batch and not entry.refusal:
                batches[entry.scope, entry.batch].append(entry)
        tally = Tally()
        if not batches:
            self.book.set_trouble(health.WRITE, ledger.Trouble())
        # A batch on which the service keeps crashing lets the others pass.
        for batch in sorted(batches.values(), key=lambda batch: batch[0].strikes // _STRIKES):
            outcome = self._send(batch)
            if isinstance(outcome, int):
                tally.sent += outcome
                continue
            tally.failure = outcome
            if not outcome.is_refusal:
                if outcome.status == 500:
                    self.book.update(attrs.evolve(e, strikes=e.strikes + 1) for e in batch)
                break
            self.book.update(attrs.evolve(entry, refusal=outcome.cause) for entry in batch)
            text = "the hosted service refused some memories; see `memorax account`."
            notices.post(self.book.folder, "refusal", text)
        return tally

    def _send(self, batch: list[Entry]) -> int | Failed:
        """Give how many memories went. Rules and texts are those of this moment."""
        scope = change_feed.scopes(self.host).get(batch[0].scope)
        uploads = self.account.uploads
        records = change_feed.fetch(self.host, batch, uploads) if scope else {}
        self.book.remove(entry for entry in batch if entry.id not in records)
        if not (scope and records):
            return 0
        roots = [Path(scope.folder)] if scope.folder else []
        clean = functools.partial(fit_to_leave, self.host, roots=roots)
        said = (messages_of(each, clean, uploads.max_message_chars) for each in records.values())
        turns = list(filter(None, said))
        for key, body in requests_for(self.account, batch[0], turns).items():
            if not self.book.has_part(key):
                if failure := self._post(body):
                    return failure
                self.book.add_part(key)
        self.book.settle(entry for entry in batch if entry.id in records)
        return len(turns)

    def _post(self, body: dict[str, object]) -> Failed | None:
        if accounts.load(self.book.folder) != self.account:
            return Failed(cause="the account was changed")
        outcome = service.post(self.account, "add", body, _REQUEST_SECONDS)
        if (
            isinstance(outcome, Failed)
            and outcome.is_passing
            and outcome.retry_after <= _MAX_QUICK_RETRY_SECONDS
        ):
            time.sleep(outcome.retry_after or 0.1)
            outcome = service.post(self.account, "add", body, _REQUEST_SECONDS)
        health.note(self.book, health.WRITE, outcome)
        return outcome if isinstance(outcome, Failed) else None


@contextlib.contextmanager
def _sender(host: sdk.HomeHost) -> Iterator[_Sender | None]:
    host = host.outward()
    with lock(host.connection_folder):
        account = accounts.load(host.connection_folder)
        if not (account and account.sends):
            yield None
            return
        with ledger.opened(host.connection_folder) as book:
            health.require_queue(book, account)
            change_feed.queue_news(host, book, account.uploads)
            yield _Sender(host, account, book)
