"""`memorax search`. People wait for it, and loading attrs would double its time.

So it alone passes the JSON of `api.search.SearchRequest` and its `Results` by hand.
"""

import os
import shutil
import textwrap
from datetime import datetime, timedelta
from typing import Any

import click

from memorax.cli.output import dim, heading, print_json
from memorax.connection.calls import Json, call
from memorax.settings.home import Home
from memorax.text.display import json_option, plain

_PREVIEW_LINES = 4


def _moment(ctx: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is None:
        return None

    from memorax.text.dates import parse_date

    try:
        moment = parse_date(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error
    names_a_day = ":" not in text and (moment.hour, moment.minute, moment.second) == (0, 0, 0)
    if names_a_day and option.name != "since":
        moment += timedelta(days=1, microseconds=-1)
    return moment.isoformat()


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=10, help="At most this many [10].")
@click.option("--kind", help="Only this kind: turn, fact, commit, note or task.")
@click.option("--client", metavar="ID", help="Only from this client.")
@click.option("--session", metavar="ID", help="Only from this session.")
@click.option("--file", metavar="PATH", help="Only about this file, or those in this folder.")
@click.option("--since", metavar="DATE", callback=_moment, help="Only from then on.")
@click.option(
    "--until",
    metavar="DATE",
    callback=_moment,
    help="Only until then. A date is that whole day in UTC.",
)
@click.option("--as-of", metavar="DATE", callback=_moment, help="What was held then.")
@click.option("--all-scopes", is_flag=True, help="Other projects too.")
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="TOKENS",
    help="Cut the texts to fit, at four characters a token.",
)
@click.option("--explain", is_flag=True, help="Show each signal's share of the score.")
@json_option
@click.pass_obj
def search(home: Home, /, query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find memories by words or by meaning, best first."""
    given = {name: value for name, value in options.items() if value is not None}
    found = call(home, "search", {"cwd": os.getcwd(), "query": " ".join(query), **given})
    if as_json:
        return print_json(found)
    if found["results"] and not found.get("fits", True):
        click.echo(dim("Nothing fits well. These are the nearest.\n"))
    for result in found["results"]:
        _show(result, whole="budget" in given, with_scope=given["all_scopes"])
    if not found["results"]:
        click.echo("Nothing found in this project's memory.")


def _show(result: Json, *, whole: bool, with_scope: bool) -> None:
    scope = dim(f"  in scope {result['scope']}") * (with_scope or result["scope"] == "user")
    remarks = "".join(f"  {click.style(plain(r), fg='yellow')}" for r in result["remarks"])
    at, origin = datetime.fromisoformat(result["created_at"]), result["client"] or result["kind"]
    click.echo(heading(result["id"], at, origin, result["path"]) + scope + remarks)
    width = min(shutil.get_terminal_size().columns, 110) - 2
    text = plain(" ".join(result["text"][: None if whole else 2000].split()))
    most = None if whole else _PREVIEW_LINES
    for line in textwrap.wrap(text, width, max_lines=most, placeholder=" …"):
        click.echo(f"  {line}")
    if result["signals"]:
        shares = sorted(result["signals"].items(), key=lambda pair: -abs(pair[1]))
        terms = ", ".join(f"{name} {share:+.2f}" for name, share in shares if abs(share) >= 0.005)
        click.echo(dim(f"  score {result['score']:.2f}: {terms}"))
    click.echo()
