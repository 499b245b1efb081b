"""The life of the backend: open the store, listen, work, stop."""

import asyncio
import contextlib
import functools
import gc
import logging
import os
import signal
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path

from aiohttp import web

from memorax import __version__
from memorax.connection.token import ensure_token
from memorax.embedding.encoder import Encoder
from memorax.operations.dotfiles import sort_out_dotfiles
from memorax.operations.erasure import finish_erasure
from memorax.operations.services import Services
from memorax.operations.table import OPERATIONS
from memorax.server.background import work_forever
from memorax.server.routes import application
from memorax.server.upkeep import Upkeep
from memorax.settings.files import write_atomically
from memorax.settings.home import Home
from memorax.store.table import Unwritable

_SHUTDOWN_SECONDS = 2
_RESTART_SECONDS = 5
logger = logging.getLogger(__name__)


def serve(home: Home, encoder: Future[Encoder | None]) -> None:
    # Unlike asyncio.run, this does not wait at the end for a thread stuck in a plugin.
    asyncio.new_event_loop().run_until_complete(_serve(home, encoder))


async def _serve(home: Home, encoder: Future[Encoder | None]) -> None:
    services = await Services.open(home, encoder)
    services.in_process.handlers = {
        operation.name: functools.partial(operation.answer, services) for operation in OPERATIONS
    }
    if services.library.table.is_open:  # as the summary did not hold
        await services.journal.table.ready()
    await finish_erasure(services)
    with contextlib.suppress(Unwritable, OSError):
        await sort_out_dotfiles(services)
    upkeep = Upkeep(services)
    ensure_token(home)
    app = application(services, upkeep.in_use)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    with contextlib.suppress(NotImplementedError):  # Windows has no such signal
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, services.stopping.set)
    tasks = [asyncio.create_task(_keep_running(services.worker.run_forever))]
    tasks.append(asyncio.create_task(_work(services, upkeep)))
    gc.freeze()  # or each full collection walks all imported modules, in the middle of a prompt
    _announce(home, runner.addresses[0][1])

    await services.stopping.wait()
    _withdraw(home)
    await runner.cleanup()
    for task in tasks:
        task.cancel()
    if os.path.exists(home.lock):  # noqa: ASYNC240
        await upkeep.save()
        await services.snapshot_writer.write()
    logger.info("stopped")


async def _work(services: Services, upkeep: Upkeep) -> None:
    """All that can wait for the prompt which may have started this backend."""
    await upkeep.first_lull()
    try:
        for table in (services.library.table, services.vectors.table, services.journal.table):
            await table.ready()
        await asyncio.to_thread(_load_plugins, services)
    except Exception:
        logger.exception("the tables did not open; the next start looks at them before it answers")
        with contextlib.suppress(OSError):
            _withdraw(services.home)
            services.library.snapshots.discard()
        os._exit(1)
    gc.freeze()
    jobs: list[Callable[[], Awaitable[None]]] = [
        services.commit_feed.run_forever,
        services.indexes.embed_forever,
        services.reconciler.run_forever,
        upkeep.tick_forever,
        upkeep.sweep_forever,
        upkeep.lighten_forever,
    ]
    extensions = (each for each in services.plugins.extensions if each.has("memorax_background"))
    await asyncio.gather(
        *map(_keep_running, jobs), *(work_forever(services, e) for e in extensions)
    )


def _load_plugins(services: Services) -> None:
    found = services.plugins.found
    for plugin in filter(lambda plugin: plugin.error, found):
        logger.warning("the plugin %s was not loaded: %s", plugin.distribution, plugin.error)
    names = "\n".join(plugin.name for plugin in found if plugin.only_serves_clients)
    with contextlib.suppress(OSError):
        write_atomically(Path(services.home.client_plugins), names.encode(), durable=False)


async def _keep_running(job: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await job()
        except Exception:
            logger.exception("%s failed, and starts again shortly", job.__qualname__)
            await asyncio.sleep(_RESTART_SECONDS)


def _announce(home: Home, port: int) -> None:
    Path(home.failure).unlink(missing_ok=True)
    write_atomically(Path(home.port), b"%d" % port, durable=False)
    logger.info("MemoraX %s listens on 127.0.0.1:%d", __version__, port)


def _withdraw(home: Home) -> None:
    Path(home.port).unlink(missing_ok=True)
