"""Track the account's quota and failures, and report them to the user."""

import time
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax.builtin.hosted import accounts, ledger, notices
from memorax.builtin.hosted.ledger import Ledger, Trouble
from memorax.builtin.hosted.service import Accepted, Failed

SEARCH, WRITE = "search", "write"
_FIRST_PAUSE_SECONDS, _LAST_PAUSE_SECONDS = 5, 900
_TRIAL_LIMIT = 100


def note(book: Ledger, feature: str, outcome: Accepted | Failed) -> None:
    for quota in outcome.quotas:
        _note_quota(book, quota.feature, quota.remaining, quota.limit)
    if not isinstance(outcome, Failed) or (outcome.is_refusal and feature == WRITE):
        return book.set_trouble(feature, Trouble())
    before = book.trouble(feature)
    pause = min(_FIRST_PAUSE_SECONDS << min(before.count, 10), _LAST_PAUSE_SECONDS)
    retry_at = 0 if outcome.is_refusal else time.time() + max(pause, outcome.retry_after)
    book.set_trouble(feature, Trouble(outcome.cause, before.count + 1, retry_at))
    if not (outcome.is_passing or outcome.is_refusal) and before.cause != outcome.cause:
        text = f"the hosted service fails ({outcome.cause}); see `memorax account`."
        notices.post(book.folder, "failure", text)


def _note_quota(book: Ledger, feature: str, remaining: int, limit: int) -> None:
    before = _shortage(*book.quotas().get(feature, (1, 1)))
    book.set_quota(feature, remaining, limit)
    if not (shortage := _shortage(remaining, limit)):
        notices.withdraw(book.folder, feature)
    elif shortage > before:
        text = f"{remaining:,} of {limit:,} {feature} calls are left at the hosted service."
        trial = " If this is a trial, claim it there to get more." * (limit == _TRIAL_LIMIT)
        notices.post(book.folder, feature, text + trial)


def _shortage(remaining: int, limit: int) -> int:
    return (remaining * 10 <= limit) + (remaining <= 0)


def last_error(book: Ledger) -> str:
    causes = [f"{f}: {cause}" for f in (WRITE, SEARCH) if (cause := book.trouble(f).cause)]
    refusals = {f"refused: {entry.refusal}" for entry in book.entries() if entry.refusal}
    return "; ".join([*causes, *sorted(refusals)])


def require_queue(book: Ledger, account: accounts.Account) -> None:
    if not book.is_for(account.destination):
        raise sdk.Refusal(
            "the queue of the hosted service is missing, or is another account's.",
            "run `memorax account connect` again.",
        )


def findings(folder: Path) -> Iterator[sdk.Finding]:
    try:
        if not (account := accounts.load(folder)):
            return
        with ledger.opened(folder) as book:
            require_queue(book, account)
            error, quotas = last_error(book), book.quotas()
    except sdk.Refusal as refusal:
        yield sdk.Finding(problem=str(refusal), hint=refusal.hint)
        return
    if error:
        yield sdk.Finding(
            problem=f"the hosted service failed ({error}).",
            hint="`memorax account flush` tries again; `memorax account connect` takes a new key.",
        )
    for feature, (remaining, _) in quotas.items():
        if remaining <= 0:
            problem = f"no {feature} calls are left at the hosted service."
            yield sdk.Finding(problem=problem, hint="raise the quota there, or disconnect.")
