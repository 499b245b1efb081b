"""The commands `note`, `task`, `link` and `related`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import click

from memorax import sdk
from memorax_notebook import entries, views
from memorax_notebook.board import STATES
from memorax_notebook.editor import Change, Editor
from memorax_notebook.entries import DONE, NOTE, PRIORITIES, STATUSES, TASK, Entry
from memorax_notebook.related import LIMIT, known_about
from memorax_notebook.targets import read_target
from memorax_notebook.views import Answer

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _all(*decorators: _Decorator) -> _Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _body(ctx: click.Context, option: click.Parameter, text: str | None) -> str | None:
    return text and sdk.text_argument(text)


_id = click.argument("wanted", metavar="ID")
_expect = click.option(
    "--expect", type=click.IntRange(min=1), metavar="VERSION", help="Refuse at any other version."
)
_with_tag = click.option("--tag", "tags", multiple=True, help="Only those with this tag.")
_content = _all(
    click.option("--body", callback=_body, help="With - it is read from standard input."),
    click.option("--tag", "tags", multiple=True, help="A tag to add."),
    click.option("--file", "files", multiple=True, metavar="PATH", help="Or PATH:NAME, to link."),
)
_editing = _all(
    _id,
    click.option("--title", help="A new title."),
    _content,
    click.option("--untag", multiple=True, help="A tag to remove."),
    _expect,
)
_planning = _all(
    click.option("--status", help=f"{', '.join(STATUSES)}."),
    click.option("--priority", help=f"{', '.join(PRIORITIES)}."),
    click.option("--due", metavar="DAY", help="YYYY-MM-DD, today or tomorrow."),
    click.option("--assignee", metavar="NAME", help="Who does it."),
    click.option("--parent", metavar="ID", help="The task that it is part of."),
    click.option("--blocked-by", multiple=True, metavar="ID", help="A task that must end first."),
)
_answers = _all(sdk.json_option, click.pass_obj)


def _print(answer: Answer, as_json: bool, if_empty: str = "") -> None:
    click.echo(
        json.dumps(answer.json) if as_json else sdk.plain("\n".join(answer.lines) or if_empty)
    )


def _print_saved(host: sdk.Host, entry: Entry, as_json: bool) -> None:
    shown = views.show(host, entry)
    _print(attrs.evolve(shown, lines=shown.lines[:1]), as_json)


def _editor(host: sdk.Host) -> Editor:
    return Editor(host, Path.cwd())


@click.group()
def note() -> None:
    """Add, list, show and edit notes.

    Search and recall find them like any memory. Tags are stored in lower case, with hyphens for
    spaces. The beginning of an id is enough, and paths are relative to the current folder.
    """


@note.command("add")
@click.argument("title")
@_content
@click.option("--supersedes", default="", metavar="ID", help="The memory that this replaces.")
@_answers
def add_note(host: sdk.Host, supersedes: str, as_json: bool, **fields: Any) -> None:
    """Add a note."""
    _print_saved(host, _editor(host).add(NOTE, Change(**fields), supersedes), as_json)


@note.command("list")
@_with_tag
@_answers
def list_notes(host: sdk.Host, tags: tuple[str, ...], as_json: bool) -> None:
    """List the notes, newest first."""
    _print(views.list_notes(host, tags), as_json, "No such notes. `memorax note add` makes one.")


@note.command("show")
@_id
@_answers
def show_note(host: sdk.Host, wanted: str, as_json: bool) -> None:
    """Show a note with its version and links."""
    _print(views.show(host, entries.fetch(host, wanted, NOTE)), as_json)


@note.command("edit")
@_editing
@_answers
def edit_note(
    host: sdk.Host, wanted: str, expect: int | None, as_json: bool, **fields: Any
) -> None:
    """Change a note.

    Only what you name changes. The history keeps earlier texts, but not earlier fields or links.
    """
    _print_saved(host, _editor(host).edit(NOTE, wanted, Change(**fields), expect), as_json)


@click.group()
def task() -> None:
    """Add, list, show and edit tasks.

    An epic is a task that others name as their parent. Its progress counts its direct children,
    except cancelled ones. A parent or blocker that would close a cycle is refused.
    """


@task.command("add")
@click.argument("title")
@_content
@_planning
@_answers
def add_task(host: sdk.Host, as_json: bool, **fields: Any) -> None:
    """Add a task.

    Its status is todo unless you give one. Without a priority it sorts as medium.
    """
    _print_saved(host, _editor(host).add(TASK, Change(**fields)), as_json)


@task.command("list")
@click.option("--status", type=click.Choice(STATES), default="open", help="Which ones [open].")
@_with_tag
@click.option("--assignee", metavar="NAME", help='Only theirs, or with "" nobody\'s.')
@click.option("--parent", metavar="ID", help='Only its children, or with "" those of no task.')
@_answers
def list_tasks(
    host: sdk.Host,
    status: str,
    tags: tuple[str, ...],
    assignee: str | None,
    parent: str | None,
    as_json: bool,
) -> None:
    """List tasks, the most pressing first.

    Open tasks come first, by priority, due date and age. Besides a status and "all", --status
    takes "open" (neither done nor cancelled), "ready" (todo, with no open blocker and no open
    child), "blocked" (open, with an open blocker) and "overdue" (open, and due before today in
    local time).
    """
    found = views.list_tasks(host, status, tags, assignee, parent)
    _print(found, as_json, "No such tasks. `memorax task add` makes one.")


@task.command("show")
@_id
@_answers
def show_task(host: sdk.Host, wanted: str, as_json: bool) -> None:
    """Show a task with its version, links, children and progress."""
    _print(views.show(host, entries.fetch(host, wanted, TASK)), as_json)


@task.command("edit")
@_editing
@_planning
@_answers
def edit_task(
    host: sdk.Host, wanted: str, expect: int | None, as_json: bool, **fields: Any
) -> None:
    """Change a task.

    An empty value, as in --due "", unsets priority, due date, assignee or parent. To take a
    blocker away, run `memorax link TASK BLOCKER --remove`.
    """
    _print_saved(host, _editor(host).edit(TASK, wanted, Change(**fields), expect), as_json)


@task.command()
@_id
@_expect
@_answers
def done(host: sdk.Host, wanted: str, expect: int | None, as_json: bool) -> None:
    """Mark a task done."""
    _print_saved(host, _editor(host).edit(TASK, wanted, Change(status=DONE), expect), as_json)


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option("--as", "relation", default="", metavar="RELATION", help="Any word [related_to].")
@click.option("--remove", is_flag=True, help="Remove the link, or without --as all those to TO.")
@_expect
@_answers
def link(
    host: sdk.Host,
    source: str,
    target: str,
    relation: str,
    remove: bool,
    expect: int | None,
    as_json: bool,
) -> None:
    """Link a memory to another, to a file or to a symbol.

    FROM is an id. TO is a path or PATH:NAME if it exists on disk or has a slash or a dot, and else
    an id. A file has to exist, but a symbol's name is not checked. The relations subtask_of and
    blocked_by are a task's parent and blockers, and join only tasks.
    """
    change = _editor(host).unlink if remove else _editor(host).link
    entry = change(source, target, relation, expect)
    said = f"{'Unlinked' if remove else 'Linked'}. {entry.id} is at version {entry.revision}."
    _print(Answer({"id": entry.id, "revision": entry.revision}, [said]), as_json)


@click.command()
@click.argument("subject", metavar="PATH|PATH:NAME|ID")
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=LIMIT,
    help=f"At most this many, and as many that are linked with them [{LIMIT}].",
)
@_answers
def related(host: sdk.Host, subject: str, limit: int, as_json: bool) -> None:
    """Show what is known about a file, folder, symbol or memory.

    PATH finds the turns, facts, notes, tasks and commits about a file or anything in a folder.
    PATH:NAME finds those that link to the symbol or name it, and ID those linked with a memory
    either way.
    """
    target = read_target(subject, Path.cwd(), host.project.root)
    _print(known_about(host, target, limit), as_json, f"Nothing is known about {target}.")
