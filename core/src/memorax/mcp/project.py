"""The folder that a tool call is about. A host may start the server anywhere."""

import asyncio
import contextlib
import os
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname  # noqa: TID251

from mcp import types
from mcp.server import ServerRequestContext

from memorax.settings.errors import MemoraxError

_ROOTS_SECONDS = 5


async def folder_of(context: ServerRequestContext) -> Path:
    """The user's choice, else a root: the one that the server was started in, or the first."""
    if chosen := os.environ.get("MEMORAX_PROJECT"):
        if not os.path.isdir(folder := os.path.expanduser(chosen)):  # noqa: ASYNC240
            raise MemoraxError(f"MEMORAX_PROJECT names {chosen}, which is not a folder.")
        return Path(folder)
    return _among(await _roots(context))


def _among(roots: list[Path]) -> Path:
    roots = [root.resolve() for root in roots if os.path.isdir(root)]
    with contextlib.suppress(FileNotFoundError):  # the folder that it was started in is gone
        if not roots or any(map(Path.cwd().is_relative_to, roots)):
            return Path.cwd()
    return roots[0] if roots else Path.home()


async def _roots(context: ServerRequestContext) -> list[Path]:
    """Asked at each call, so that another project in the same window is never mistaken."""
    session = context.session
    if not session.check_client_capability(types.ClientCapabilities(roots=types.RootsCapability())):
        return []
    try:
        async with asyncio.timeout(_ROOTS_SECONDS):
            found = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    except Exception:  # noqa: BLE001 - the wall around a host, which may answer anything
        return []
    addresses = (urlsplit(str(root.uri)) for root in found.roots)
    return [Path(url2pathname(each.path)) for each in addresses if each.scheme == "file"]
