"""Become the home's one backend. The lock comes before any heavy import, so losers are cheap."""

import gc
import logging
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from memorax.connection import lock
from memorax.server import allocator
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home
from memorax.settings.log import log_to_file

if TYPE_CHECKING:
    from memorax.embedding.encoder import Encoder

logger = logging.getLogger("memorax.server")


def _take_lock(home: Home) -> bool:
    # A hook that only probes the lock holds it for an instant too.
    for _ in range(10):
        if lock.acquire(home.lock) is not None:
            return True
        time.sleep(0.01)
    return False


def _load_encoder(home: Home) -> "Encoder | None":
    from memorax.embedding.encoder import load_encoder

    return load_encoder(home.root)


def main(home: Home) -> int:
    if not _take_lock(home):
        return 0
    Path(home.port).unlink(missing_ok=True)
    write_atomically(Path(home.pid), b"%d" % os.getpid(), durable=False)
    if os.path.exists(home.stopped):
        return 0
    log_to_file(home)
    # One thread suffices for our sizes, and idle BLAS threads spin. Must precede numpy.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    allocator.prepare()
    # Worker threads hand the interpreter back to a waiting prompt after this long.
    sys.setswitchinterval(0.0005)
    # Nearly all that we allocate stays, so the collector's default pace only slows the start.
    gc.set_threshold(100_000)
    try:
        encoder = ThreadPoolExecutor(1).submit(_load_encoder, home)  # much of it needs no GIL
        from memorax.server.backend import serve

        serve(home, encoder)
    except Exception as error:
        logger.exception("the backend failed")
        hint = error.hint if isinstance(error, MemoraxError) else ""
        cause = " ".join(str(error).split()) or type(error).__name__
        write_atomically(Path(home.failure), f"{cause}\n{hint}".encode(), durable=False)
        return 1
    return 0


if __name__ == "__main__":
    # Native threads can hang an orderly exit, and all that matters is on disk by now.
    os._exit(main(Home(sys.argv[1])))
