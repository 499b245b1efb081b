"""Search the hosted service."""

import time
from datetime import UTC, datetime

import attrs

from memorax import sdk
from memorax.builtin.hosted import accounts, health, ledger, service
from memorax.builtin.hosted.accounts import Account
from memorax.builtin.hosted.payloads import fit_to_leave
from memorax.builtin.hosted.workspaces import Workspace, workspace_of

_SECONDS = 5
_MAX_RESULTS = 100
_MAX_QUERY, _MAX_TEXT = 8000, 8000


@attrs.frozen
class _Item:
    memory: object = None
    summary: object = None
    content: object = None
    text: object = None
    metadata: object = None
    updated_at: object = None
    created_at: object = None


@attrs.frozen
class _Metadata:
    memory_type: str


def ask(
    account: Account, workspace: Workspace, query: str, limit: int
) -> service.Accepted | service.Failed:
    counts = dict.fromkeys(("top_k", "k_dense", "k_sparse"), min(limit, _MAX_RESULTS))
    body = {"query": query[:_MAX_QUERY], "user_id": workspace.user_id(account.user), **counts}
    return service.post(account, "search", body, _SECONDS)


def search(host: sdk.Host, query: str, limit: int) -> list[sdk.Found]:
    account, project = accounts.load(host.connection_folder), host.project
    workspace = workspace_of(
        project.scope, project.remote, project.root, is_repository=project.is_repository
    )
    query = fit_to_leave(host, query, (project.root, project.main_root)).strip()
    if not (account and workspace and query):
        return []
    with ledger.opened(host.connection_folder) as book:
        # An outage then delays one search in a while, not every one.
        if book.trouble(health.SEARCH).retry_at > time.time():
            return []
        outcome = ask(account, workspace, query, limit)
        health.note(book, health.SEARCH, outcome)
    items = outcome.items if isinstance(outcome, service.Accepted) else []
    return [found for item in items if (found := _found(item))]


def _found(native: object) -> sdk.Found | None:
    item = service.read_as(native, _Item) or _Item()
    texts = (item.memory, item.summary, item.content, item.text)
    if not (text := next((t for t in texts if isinstance(t, str) and t.strip()), "")):
        return None
    metadata = service.read_as(item.metadata, _Metadata)
    kind = metadata.memory_type if metadata else ""
    return sdk.Found(
        id=f"hosted:{sdk.digest(text)[:8]}",
        kind=kind if kind.isidentifier() and len(kind) <= 40 else "unclassified",
        text=text[:_MAX_TEXT],
        created_at=_moment(item.updated_at) or _moment(item.created_at) or datetime.now(UTC),
    )


def _moment(value: object) -> datetime | None:
    if isinstance(value, int | float) and value < 1e11:
        value *= 1000  # it was in seconds
    try:
        moment = sdk.structure(value, datetime)
    except (sdk.Unreadable, OverflowError, OSError):
        return None
    return moment if 1970 < moment.year < 3000 else None
