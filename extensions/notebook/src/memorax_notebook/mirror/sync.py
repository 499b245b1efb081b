"""One pass of one mirror.

It compares nothing unless a file or a memory of its kinds has changed.
"""

import time
from collections import Counter
from pathlib import Path

import attrs
from filelock import FileLock

from memorax import sdk
from memorax_notebook.mirror import ledger
from memorax_notebook.mirror.comparison import Comparison
from memorax_notebook.mirror.folder import Folder, mark, owner_of
from memorax_notebook.mirror.ledger import Mirror
from memorax_notebook.mirror.store import Store, deserves_a_file


def lock(host: sdk.HomeHost) -> FileLock:
    """Hold this from reading a `Mirror` to saving it: commands and the backend both do."""
    ledger.home_of(host).mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(ledger.home_of(host) / "pass.lock", mode=0o600)


def sync(host: sdk.HomeHost, mirror: Mirror) -> tuple[Mirror, Counter[str]]:
    """Give the mirror as it is now, and what was done. A folder's fault becomes its `error`."""
    try:
        return _sync(host, mirror)
    except (OSError, sdk.Refusal) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
        mirror = attrs.evolve(mirror, seen="", error=cause)
        ledger.save(host, mirror)
        return mirror, Counter()


def _sync(host: sdk.HomeHost, mirror: Mirror) -> tuple[Mirror, Counter[str]]:
    root, store = Path(mirror.folder), Store(host, mirror.scope)
    if not (owner := owner_of(root)):
        raise sdk.Refusal("the folder is missing, or was emptied.")
    folder = Folder.scan(root)
    news, cursor = store.news(mirror.cursor)
    scope = _present_scope(host, mirror, news)
    if owner not in (mirror.scope, scope):
        raise sdk.Refusal("the folder is now another project's mirror.")
    if not news and folder.signature() == mirror.seen:
        if cursor != mirror.cursor:
            ledger.save(host, mirror := attrs.evolve(mirror, cursor=cursor))
        return mirror, Counter()

    store, has_moved = Store(host, scope), scope != mirror.scope
    ids = [c.id for c in news if not c.record or deserves_a_file(c.record)]
    if mirror.cursor is None or has_moved:
        ids += store.active_ids()
    comparison = Comparison(
        store=store,
        folder=folder,
        ledger=ledger.read_ledger(host, mirror),
        now=time.time(),
        refills=mirror.cursor is None,
        has_moved=has_moved,
    )
    comparison.run(ids)
    if owner != scope:
        mark(root, scope)
    seen = folder.signature() if comparison.is_finished else ""
    mirror = attrs.evolve(mirror, scope=scope, cursor=cursor, seen=seen, error="")
    ledger.save(host, mirror, comparison.ledger)
    return mirror, comparison.counts


def _present_scope(host: sdk.HomeHost, mirror: Mirror, news: list[sdk.Change]) -> str:
    """A project that gains a remote takes its memories to another scope, and the mirror too."""
    withdrawn = [change.id for change in news if change.withdrawn]
    if not (withdrawn and Path(mirror.root).is_dir()):
        return mirror.scope
    there = Store(host, host.at(Path(mirror.root)).project.scope)
    there.load(withdrawn)
    return there.scope if any(there.known.values()) else mirror.scope
