"""The index process's background work: refresh, save, and prepare search."""

import logging
import time
from typing import NoReturn

from memorax import sdk
from memorax_code.indexer.index import Index
from memorax_code.service import registry
from memorax_code.service.indexes import Indexes

_IDLE_SECONDS = 60
# Gathers saves, and lets the question that came with a change go first.
_PAUSE_SECONDS = 0.5
# After a burst of this much CPU time, the work takes a quarter of one core.
_BURST_SECONDS, _REST_PER_SECOND = 10, 3
logger = logging.getLogger(__name__)


def work_forever(host: sdk.HomeHost, indexes: Indexes) -> NoReturn:
    while True:
        with indexes.busy():
            _catch_up(host, indexes)
        indexes.changed.wait(_IDLE_SECONDS)
        time.sleep(_PAUSE_SECONDS)


def _catch_up(host: sdk.HomeHost, indexes: Indexes) -> None:
    indexes.changed.clear()
    for root in registry.roots(host):
        if not root.is_dir():
            indexes.remove(root)
    began = step_began = time.thread_time()
    while sum(_step(host, index) for index in indexes.held()):
        if (now := time.thread_time()) - began > _BURST_SECONDS:
            time.sleep((now - step_began) * _REST_PER_SECOND)
        step_began = now
        # Locks are not fair: without a pause, a question could wait for many steps.
        time.sleep(0.001)


def _step(host: sdk.HomeHost, index: Index) -> bool:
    """Say whether there may be more to do."""
    root = index.workspace.root
    try:
        if index.is_suspect:
            with index.lock:
                index.refresh()
            index.save()
            registry.note_failure(host, root, "")
        if index.prepare_search():
            return True
        index.save()
    except Exception as error:
        logger.exception("the upkeep of %s failed", root)
        registry.note_failure(host, root, str(error) or type(error).__name__)
    return False
