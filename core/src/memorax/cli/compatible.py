"""`memorax-cli`: the flags and JSON fields of MemoraX Code, for scripts and skills made for it."""

import getpass
import html
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TextIO, TypeVar

import click

from memorax import __version__
from memorax.api.memories import AddRequest
from memorax.api.request import Agent, Request, Response
from memorax.api.search import Result, SearchRequest
from memorax.cli.output import local_time, print_json
from memorax.connection.client import ask
from memorax.lifecycle.status import read_status
from memorax.scope.places import read_place
from memorax.settings import codec
from memorax.settings.config import load_config
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import json_option, plain, survive_any_encoding

_MAX_MEMORY_CHARACTERS = 2000
_BLOCK_CHARACTERS, _ITEM_CHARACTERS = 4000, 1000
_TYPES = ("core", "episodic", "semantic", "procedural")
_Command = TypeVar("_Command", bound=Callable[..., None])


def _shared_options(command: _Command) -> _Command:
    return json_option(click.option("--session-id", default="", metavar="ID")(command))


def _envelope(verb: str) -> dict[str, object]:
    place, user = read_place(Path.cwd()), getpass.getuser()
    remote = place.repository.remote if place.repository else ""
    workspace = remote.rpartition("/")[2] or place.main_root.name
    degraded = {"workspaceScopeFallbackReason": "git_metadata_invalid", "userNotice": place.notice}
    return {
        "ok": True,
        "action": f"memory.{verb}",
        "provider": "memory.memorax",
        "baseUserId": user,
        "workspace": workspace,
        "scopeKind": "git-repository" if place.repository else "local-directory",
        "effectiveUserId": f"{user}@{workspace}",
        "workspaceScope": "bound",
        **(degraded if place.damaged else {}),
    }


def _ask(request: Request[Response], session: str) -> Response:
    # Agents run this command, so project rules hold for it.
    return ask(Home.find(), request, Agent(session=session))


def _text(flag: str, given: str | None, file: TextIO | None) -> str:
    text = (given or (file.read() if file else "")).strip()
    if not text:
        raise click.UsageError(f"{flag} or {flag}-file is required.")
    return text


def _receipt(name: str, summary: str) -> dict[str, object]:
    return {"accepted": True, "receipt_id": f"memorax:{name}", "summary": summary}


@click.group(invoke_without_command=True)
@click.version_option(__version__, message="%(version)s")
@json_option
@click.pass_context
def cli(ctx: click.Context, as_json: bool) -> None:
    """The commands of MemoraX Code, on the local memory. `memorax` offers more."""
    if not ctx.invoked_subcommand:
        ctx.invoke(status)


@cli.command()
@click.option("--config-only", is_flag=True)
@json_option
def status(config_only: bool, as_json: bool) -> None:
    """Show the scope and the settings."""
    home, envelope = Home.find(), _envelope("status")
    found = read_status(home, Path.cwd())
    is_open = found.scope.clients is None
    print_json(
        {
            **envelope,
            "baseUrl": found.backend.url or "http://127.0.0.1",
            "userId": envelope["baseUserId"],
            "searchEnabled": is_open and found.scope.mode == "on",
            "addEnabled": is_open and found.scope.mode != "off",
            "config": load_config(home).recall,
        }
    )


@cli.command()
@click.option("--query")
@click.option("--query-file", type=click.File(encoding="utf-8-sig"))
@click.option("--limit", type=click.IntRange(1, 100, clamp=True), default=6)
@_shared_options
def search(
    query: str | None, query_file: TextIO | None, limit: int, session_id: str, as_json: bool
) -> None:
    """Search this project's memory."""
    query = _text("--query", query, query_file)
    results = _ask(SearchRequest(query, limit), session_id).results
    items = [
        {
            "id": result.id,
            "memory": result.text,
            "score": result.score,
            "created_at": result.created_at,
            "metadata": {"memory_type": _type_of(result), "remarks": result.remarks},
        }
        for result in results
    ]
    answer = _block(results)
    if not as_json:
        return click.echo(plain(answer) or "No memory context returned.")
    receipt = _receipt(codec.derive_id(query), f"{len(items)} found")
    print_json(
        {
            **_envelope("search"),
            "query": query,
            "answer": answer,
            "items": items,
            "receipt": receipt,
        }
    )


def _type_of(result: Result) -> str:
    return str(
        result.data.get("memory_type") or ("unclassified" if result.kind == "fact" else "episodic")
    )


def _block(items: list[Result]) -> str:
    groups: dict[str, list[str]] = {kind: [] for kind in _TYPES}
    for item in items:
        room = min(max(_BLOCK_CHARACTERS // len(items), 100), _ITEM_CHARACTERS)
        text = " ".join(item.text.split())
        text = html.escape(text[:room] + "..." * (len(text) > room), quote=False)
        line = f"-[{local_time(item.created_at, '%Y-%m-%d %H:%M')}] {text}\n"
        groups.setdefault(_type_of(item), []).append(line)
    facts = (
        f'<facts memory_type="{html.escape(kind)}">\n{"".join(lines)}</facts>\n'
        for kind, lines in groups.items()
        if lines
    )
    return f"<memories>\n{''.join(facts)}</memories>" if items else ""


@cli.command()
@click.option("--memory")
@click.option("--memory-file", type=click.File(encoding="utf-8-sig"))
@click.option("--type", "memory_type", required=True)
@click.option("--reason", required=True)
@click.option("--content-type", type=click.Choice(["code", "dialogue"]), expose_value=False)
@click.option("--mode", type=click.Choice(["default", "raw", "pre_summarized"]), expose_value=False)
@_shared_options
def add(
    memory: str | None,
    memory_file: TextIO | None,
    memory_type: str,
    reason: str,
    session_id: str,
    as_json: bool,
) -> None:
    """Save a memory. --content-type and --mode steer a hosted model, and change nothing here."""
    text = _text("--memory", memory, memory_file)
    if len(text) > _MAX_MEMORY_CHARACTERS:
        raise MemoraxError(
            f"the memory is over {_MAX_MEMORY_CHARACTERS} characters.", "shorten it."
        )
    added = _ask(AddRequest(text, data={"memory_type": memory_type, "reason": reason}), session_id)
    print_json({**_envelope("add"), "receipt": _receipt(added.id, "stored")})


def main() -> None:
    survive_any_encoding()
    try:
        cli(prog_name="memorax-cli", standalone_mode=False)
    except (click.ClickException, MemoraxError, OSError, UnicodeError) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else str(error)
        verb = next((word for word in sys.argv[1:] if word in cli.commands), "status")
        hint = getattr(error, "hint", "")
        print_json({"ok": False, "action": f"memory.{verb}", "error": f"{cause} {hint}".strip()})
        sys.exit(1)
