"""`memorax add`, `edit`, `list`, `show` and `why`."""

from datetime import UTC, datetime

import click

from memorax.api.memories import (
    AddRequest,
    EditRequest,
    ListRequest,
    ShowRequest,
    Summary,
    WhyRequest,
)
from memorax.api.records import Record, Status
from memorax.cli.export import export_line
from memorax.cli.options import id_argument
from memorax.cli.output import dim, heading, local_time, one_line, print_json, report
from memorax.connection.client import ask
from memorax.settings.home import Home
from memorax.text.display import counted, json_option, plain
from memorax.text.standard_input import text_argument


@click.command("list")
@click.option("--limit", type=click.IntRange(min=1), default=20, help="At most this many [20].")
@click.option(
    "--status",
    type=click.Choice(list(map(str, Status))),
    default="active",
    help="Which ones [active].",
)
@click.option("--global", "everywhere", is_flag=True, help="Those that hold in every project.")
@json_option
@click.pass_obj
def list_memories(home: Home, limit: int, status: str, everywhere: bool, as_json: bool) -> None:
    """List the newest memories."""
    found = ask(home, ListRequest(limit=limit, status=Status(status), everywhere=everywhere))
    if as_json:
        return print_json(found)
    for memory in found.results:
        print_row(memory, *_labels(memory.data))
    if found.total > limit:
        click.echo(dim(f"{limit} of {counted(found.total, 'memory', 'memories')}; see --limit."))
    elif not found.total:
        advice = " Finish a turn in an agent, or try `memorax import --git`."
        click.echo(f"No {status} memories here.{advice * (status == 'active' and not everywhere)}")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
@click.pass_obj
def show(home: Home, memory_id: str, as_json: bool) -> None:
    """Show one memory whole. The beginning of its id is enough."""
    record = ask(home, ShowRequest(memory_id))
    if as_json:
        return print_json(export_line(record))
    _print_source(record, {})
    sides = (
        {"User:\n": record.user, "Agent:\n": record.assistant} if record.user else {"": record.text}
    )
    for speaker, text in sides.items():
        click.echo(f"\n{click.style(speaker, bold=True)}{plain(text)}")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
@click.pass_obj
def why(home: Home, memory_id: str, as_json: bool) -> None:
    """Show a memory's source, history and uses."""
    found = ask(home, WhyRequest(memory_id))
    if as_json:
        return print_json(found)
    record = found.memory
    notes = record.notes
    facts = {
        "says": one_line(record.text or record.assistant, 12),
        "here": "; ".join(found.remarks),
        "marked": ", ".join(mark for mark in ("pinned", "useful", "wrong") if getattr(notes, mark)),
        "successor": notes.successor,
        "replaces": ", ".join(found.replaces),
        "restates": ", ".join(echo.id for echo in notes.echoes),
        "shown to": ", ".join(found.shown_to),
        "echoed by": ", ".join(found.echoed_by),
    }
    _print_source(record, facts)
    for old in record.history:
        click.echo(f"{dim('until ' + local_time(old.replaced_at))}  {one_line(old.text, 18)}")
    for use in found.uses:
        when = f"recalled {local_time(use.at)} in {use.client or 'a request'} for"
        click.echo(f"{dim(when)}  {one_line(use.prompt, len(when) + 2)}")


def print_row(memory: Summary, *labels: str) -> None:
    start = heading(memory.id, memory.created_at, f"{memory.client or memory.kind:9}", memory.path)
    text = " ".join((*labels, memory.text))
    click.echo(f"{start} {one_line(text, len(click.unstyle(start)) + 1)}")


def _labels(data: dict[str, object]) -> list[str]:
    status, tags = data.get("status"), data.get("tags")
    labels = [f"[{status}]"] if status else []
    return labels + [f"#{tag}" for tag in (tags if isinstance(tags, list) else ())]


def _print_source(record: Record, more: dict[str, str]) -> None:
    source = record.source
    click.echo(
        heading(record.id, record.created_at or datetime.now(UTC), source.client or record.kind)
    )
    facts = {
        "status": "" if record.status is Status.ACTIVE else record.status,
        "version": str(record.revision),
        "labels": " ".join(_labels(record.data)),
        "shared by": source.author,
        "session": source.session,
        "branch": source.branch,
        "commit": source.commit[:12],
        "files": ", ".join(record.files),
    }
    for name, value in (facts | more).items():
        if value:
            click.echo(f"{dim(f'{name:10}')} {plain(value)}")


@click.command()
@click.argument("text")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@click.option("--supersedes", default="", metavar="ID", help="The memory that this replaces.")
@click.option("--global", "everywhere", is_flag=True, help="It holds in every project.")
@json_option
@click.pass_obj
def add(
    home: Home, text: str, files: tuple[str, ...], supersedes: str, everywhere: bool, as_json: bool
) -> None:
    """Remember TEXT. With - it is read from standard input."""
    added = ask(home, AddRequest(text_argument(text), files, supersedes, everywhere))
    report(added, f"Remembered as {added.id}.", as_json=as_json)
    if added.similar and not as_json:
        click.echo("These are similar:")
        for memory in added.similar:
            print_row(memory)
        click.echo(dim(f"If it replaces one: memorax conflicts resolve {added.id} ID"))


@click.command()
@id_argument
@click.argument("text")
@click.option(
    "--expect", type=click.IntRange(min=1), metavar="VERSION", help="Refuse at any other version."
)
@json_option
@click.pass_obj
def edit(home: Home, memory_id: str, text: str, expect: int | None, as_json: bool) -> None:
    """Replace a memory's text, or a turn's answer. The old one stays in its history."""
    edited = ask(home, EditRequest(memory_id, text_argument(text), expect))
    report(edited, "Edited. `memorax why` shows the history.", as_json=as_json)
