"""Looking at memories."""

import os

import click

from memorax.cli.output import (
    counted,
    dim,
    heading,
    json_option,
    local_time,
    one_line,
    plain,
    print_json,
    print_row,
)
from memorax.connection.calls import Json, call
from memorax.settings.home import Home

_STATUSES = ("active", "superseded", "archived", "forgotten")


@click.command("list")
@click.option("--limit", type=click.IntRange(min=1), default=20, help="At most this many [20].")
@click.option(
    "--status", type=click.Choice(_STATUSES), default="active", help="Which ones [active]."
)
@click.option("--global", "everywhere", is_flag=True, help="Those that hold in every project.")
@json_option
@click.pass_obj
def list_memories(home: Home, limit: int, status: str, everywhere: bool, as_json: bool) -> None:
    """List the newest memories."""
    request = {"cwd": os.getcwd(), "limit": limit, "status": status, "everywhere": everywhere}
    found = call(home, "list", request)
    if as_json:
        return print_json(found)
    for memory in found["results"]:
        print_row(memory | {"text": " ".join((*_labels(memory), memory["text"]))})
    if found["total"] > limit:
        click.echo(dim(f"{limit} of {counted(found['total'], 'memory', 'memories')}; see --limit."))
    elif not found["total"]:
        advice = " Finish a turn in an agent, or try `memorax import --git`."
        click.echo(f"No {status} memories here.{advice * (status == 'active' and not everywhere)}")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
@click.pass_obj
def show(home: Home, memory_id: str, as_json: bool) -> None:
    """Show one memory whole. The beginning of its id is enough."""
    record = without_unused_text(call(home, "show", {"cwd": os.getcwd(), "id": memory_id}))
    if as_json:
        return print_json(record)
    _print_source(record, {})
    for speaker, key in (("", "text"), ("User:\n", "user"), ("Agent:\n", "assistant")):
        if key in record:
            click.echo(f"\n{click.style(speaker, bold=True)}{plain(record[key])}")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
@click.pass_obj
def why(home: Home, memory_id: str, as_json: bool) -> None:
    """Show a memory's source, history and uses."""
    found = call(home, "why", {"cwd": os.getcwd(), "id": memory_id})
    if as_json:
        return print_json(found)
    record = found["memory"]
    notes = record["notes"]
    facts = {
        "says": one_line(record["text"] or record["assistant"], 12),
        "here": "; ".join(found["remarks"]),
        "marked": ", ".join(mark for mark in ("pinned", "useful", "wrong") if notes.get(mark)),
        "successor": notes.get("successor", ""),
        "replaces": ", ".join(found["replaces"]),
        "restates": ", ".join(echo["id"] for echo in notes.get("echoes", ())),
        "shown to": ", ".join(found["shown_to"]),
        "echoed by": ", ".join(found["echoed_by"]),
    }
    _print_source(record, facts)
    for old in record["history"]:
        click.echo(f"{dim('until ' + local_time(old['replaced_at']))}  {one_line(old['text'], 18)}")
    for use in found["uses"]:
        when = f"recalled {local_time(use['at'])} in {use['client'] or 'a request'} for"
        click.echo(f"{dim(when)}  {one_line(use['prompt'], len(when) + 2)}")


def _labels(memory: Json) -> list[str]:
    status, tags = memory["data"].get("status"), memory["data"].get("tags")
    labels = [f"[{status}]"] if status else []
    return labels + [f"#{tag}" for tag in (tags if isinstance(tags, list) else ())]


def _print_source(record: Json, more: dict[str, str]) -> None:
    source = record["source"]
    click.echo(heading(record, source["client"]))
    facts = {
        "status": "" if record["status"] == "active" else record["status"],
        "version": str(record["revision"]),
        "labels": " ".join(_labels(record)),
        "shared by": source["author"],
        "session": source["session"],
        "branch": source["branch"],
        "commit": source["commit"][:12],
        "files": ", ".join(record["files"]),
    }
    for name, value in (facts | more).items():
        if value:
            click.echo(f"{dim(f'{name:10}')} {plain(value)}")


def without_unused_text(record: Json) -> Json:
    """A record has either "text", or "user" and "assistant", and mostly no "outcome"."""
    unused = ["text"] if record["user"] else ["user", "assistant"]
    unused += [] if record.get("outcome") else ["outcome"]
    return {key: value for key, value in record.items() if key not in unused}
