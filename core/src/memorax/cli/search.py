"""`memorax search`."""

from datetime import timedelta
from typing import Any

import click

from memorax.cli import search_results
from memorax.cli.search_results import DEFAULT_LIMIT, MAX_LIMIT
from memorax.settings.home import Home
from memorax.text.display import json_option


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
@click.option(
    "--limit",
    type=click.IntRange(1, MAX_LIMIT),
    default=DEFAULT_LIMIT,
    help="At most this many [10].",
)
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
    search_results.search(home, " ".join(query), given, as_json=as_json)
