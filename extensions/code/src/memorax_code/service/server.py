"""The index process. It ends once it has been idle for a while, or its standard input closes."""

import contextlib
import gc
import json
import logging.handlers
import os
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, Listener
from typing import TYPE_CHECKING, NoReturn

import filelock

from memorax import sdk
from memorax_code.service import channel, registry

if TYPE_CHECKING:
    from memorax_code.service.indexes import Indexes

_LOG_BYTES = 1 << 20
_BACKLOG = 64
_NICENESS = 5
_CHECK_SECONDS = 3
_IDLE_SECONDS = 600
logger = logging.getLogger(__name__)


def serve(host: sdk.HomeHost) -> None:
    # Linux keeps a priority for each thread, so this comes before any is started.
    if sys.platform != "win32":
        os.nice(_NICENESS)
    # Children must not inherit the pipe.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    address = channel.Address.create()
    _vital(address, lambda: os.read(lifeline, 1))
    _vital(address, lambda: _run(host, address)).join()


def _vital(address: channel.Address, work: Callable[[], object]) -> threading.Thread:
    """Start a thread whose end is the end of the process."""

    def run() -> NoReturn:
        try:
            work()
        except Exception:
            logger.exception("the index process failed")
        finally:
            address.discard()
            # Native threads can hang an orderly exit, and a commit is atomic.
            os._exit(0)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def _run(host: sdk.HomeHost, address: channel.Address) -> None:
    handler = logging.handlers.RotatingFileHandler(
        registry.log_of(host),
        maxBytes=_LOG_BYTES,
        backupCount=1,
        encoding="utf-8",
        errors="backslashreplace",
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(message)s")
    # Nearly all that is allocated stays, so the collector's default pace only slows indexing.
    gc.set_threshold(100_000)
    with filelock.FileLock(registry.cache_of(host) / "index.lock"):
        from memorax_code.service.indexes import Indexes
        from memorax_code.service.upkeep import work_forever

        if earlier := channel.published(host):
            earlier.discard()
        indexes, listener = Indexes(host), Listener(address.name, backlog=_BACKLOG)
        address.publish(host)
        _vital(address, lambda: work_forever(host, indexes))
        _vital(address, lambda: _accept(listener, address, indexes))
        while not address.is_lost(host):
            if not indexes.is_busy and channel.unused_seconds(host) > _IDLE_SECONDS:
                # A question that this cuts off asks again, and the backend starts another.
                return address.withdraw(host)
            time.sleep(_CHECK_SECONDS)


def _accept(listener: Listener, address: channel.Address, indexes: "Indexes") -> NoReturn:
    while True:
        # On macOS, a caller that gives up in the queue makes `accept` fail.
        with contextlib.suppress(ConnectionAbortedError):
            arguments = (listener.accept(), address, indexes)
            threading.Thread(target=_converse, args=arguments, daemon=True).start()


def _converse(line: Connection, address: channel.Address, indexes: "Indexes") -> None:
    with line, indexes.busy(), contextlib.suppress(*channel.BROKEN):
        line.send_bytes(_reply(indexes, channel.receive(line, address)).encode())


def _reply(indexes: "Indexes", request: channel.Request) -> str:
    try:
        return json.dumps({"answer": indexes.answer(request)})
    except Exception as error:
        if not (hint := getattr(error, "hint", "")):
            logger.exception("%s failed in %s", request.question, request.root)
            hint = "try again; `memorax code index --remove` lets the index start afresh."
        return json.dumps({"error": str(error) or type(error).__name__, "hint": hint})
