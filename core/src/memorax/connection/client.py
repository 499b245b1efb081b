"""The typed client, over HTTP."""

import functools
import os
from pathlib import Path

from memorax.api.client import Bound, Connection, send
from memorax.api.request import Agent, Caller, Request, Response
from memorax.connection.calls import call, call_port
from memorax.settings.errors import Refusal
from memorax.settings.home import Home


def connect(folder: str | os.PathLike[str]) -> Connection:
    path = Path(folder).expanduser().absolute()
    if not path.is_dir():
        raise Refusal(f"{path} is not a folder.", "give a project's folder, or one inside it.")
    return Bound(functools.partial(call, Home.find()), Caller(cwd=str(path)))


def ask(
    home: Home, request: Request[Response], agent: Agent | None = None, cwd: Path | None = None
) -> Response:
    """Ask about a folder, or the current one, starting the backend if need be."""
    caller = Caller(cwd=str(cwd or Path.cwd()), agent=agent)
    return send(functools.partial(call, home), caller, request)


def ask_running(
    home: Home, port: int, request: Request[Response], seconds: float, cwd: str = ""
) -> Response:
    transport = functools.partial(call_port, home, port, timeout=seconds)
    return send(transport, Caller(cwd=cwd), request)
