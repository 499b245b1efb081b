"""Searching, adding and looking at memories."""

import os
import shutil
import sys
import textwrap

import click

from memorax.cli.output import counted, dim, json_option, local_time, one_line, plain, print_json
from memorax.connection.calls import Json, call
from memorax.settings.home import Home

_PREVIEW_LINES = 4


def _heading(memory: Json, client: str) -> str:
    origin = f"{local_time(memory['created_at'])}  {client or memory['kind']}"
    return f"{click.style(plain(memory['id']), fg='cyan')}  {dim(origin)}"


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=10, help="At most this many [10].")
@json_option
@click.pass_obj
def search(home: Home, query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find memories by words or by meaning, best first."""
    found = call(home, "search", {"cwd": os.getcwd(), "query": " ".join(query), "limit": limit})
    if as_json:
        return print_json(found)
    width = min(shutil.get_terminal_size().columns, 110) - 2
    for result in found["results"]:
        click.echo(_heading(result, result["client"]) + "  stale" * result["stale"])
        text = plain(" ".join(result["text"][:2000].split()))
        for line in textwrap.wrap(text, width, max_lines=_PREVIEW_LINES, placeholder=" …"):
            click.echo(f"  {line}")
        click.echo()
    if not found["results"]:
        click.echo("Nothing found in this project's memory.")


@click.command()
@click.argument("text")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@json_option
@click.pass_obj
def add(home: Home, text: str, files: tuple[str, ...], as_json: bool) -> None:
    """Remember TEXT. With - it is read from standard input."""
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    added = call(home, "add", {"cwd": os.getcwd(), "text": text, "files": files})
    if as_json:
        print_json(added)
    else:
        click.echo(f"Remembered as {added['id']}.")


@click.command("list")
@click.option("--limit", type=click.IntRange(min=1), default=20, help="At most this many [20].")
@json_option
@click.pass_obj
def list_memories(home: Home, limit: int, as_json: bool) -> None:
    """List the newest memories."""
    found = call(home, "list", {"cwd": os.getcwd(), "limit": limit})
    if as_json:
        return print_json(found)
    headings = [
        _heading(memory, f"{memory['client'] or memory['kind']:9}") for memory in found["results"]
    ]
    for heading, memory in zip(headings, found["results"], strict=True):
        click.echo(f"{heading} {one_line(memory['text'], len(click.unstyle(heading)) + 1)}")
    if not found["total"]:
        click.echo(
            "No memories here yet. Finish a turn in an agent, or try `memorax import --git`."
        )
    elif found["total"] > limit:
        click.echo(dim(f"{limit} of {counted(found['total'], 'memory', 'memories')}; see --limit."))


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
@click.pass_obj
def show(home: Home, memory_id: str, as_json: bool) -> None:
    """Show one memory whole. The beginning of its id is enough."""
    record = without_unused_text(call(home, "show", {"cwd": os.getcwd(), "id": memory_id}))
    if as_json:
        return print_json(record)
    source = record["source"]
    click.echo(_heading(record, source["client"]))
    facts = {
        "status": "" if record["status"] == "active" else record["status"],
        "session": source["session"],
        "branch": source["branch"],
        "commit": source["commit"][:12],
        "files": ", ".join(record["files"]),
    }
    for name, value in facts.items():
        if value:
            click.echo(dim(f"{name:8} {value}"))
    for speaker, key in (("", "text"), ("User:\n", "user"), ("Agent:\n", "assistant")):
        if key in record:
            click.echo(f"\n{click.style(speaker, bold=True)}{plain(record[key])}")


def without_unused_text(record: Json) -> Json:
    """A record has either "text", or "user" and "assistant"."""
    unused = ("text",) if record["user"] else ("user", "assistant")
    return {key: value for key, value in record.items() if key not in unused}
