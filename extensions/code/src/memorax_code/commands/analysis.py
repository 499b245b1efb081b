"""The commands that analyse the code, and their short forms for agents."""

import json
from collections.abc import Callable
from typing import Any

import click

from memorax import sdk
from memorax_code import memories
from memorax_code.commands import budget, flows, output
from memorax_code.service.client import ask

_DEPTH, _BUDGET = 3, 1500
_FOR_PEOPLE, _FOR_AGENTS = 30, 10

as_of_option = click.option("--as-of", metavar="REF|DATE", help="Ask about the code as it was.")


def ask_as_of(
    host: sdk.Host, when: str | None, question: str, /, **arguments: object
) -> dict[str, Any]:
    if when is None:
        return ask(host, question, **arguments)
    return ask(host, "as_of", when=when, question=question, **arguments)


def _limit_option(default: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    kind = click.IntRange(1, 100_000)
    return click.option(
        "--limit", type=kind, default=default, show_default=True, help="Most results."
    )


def _print(answer: output.Answer, as_json: bool, text: Callable[[output.Answer], str]) -> None:
    click.echo(json.dumps(answer) if as_json else sdk.plain(text(answer)))


def _with_memories(host: sdk.Host, answer: dict[str, Any], limit: int) -> dict[str, Any]:
    if "symbol" in answer:
        symbols, paths = [answer["symbol"]], [answer["symbol"]["path"]]
    else:
        symbols = [each for row in answer["changed"] for each in (row, row["was"]) if each]
        paths = answer["files"]
    return {**answer, "memories": memories.concerning(host, symbols, paths, limit)}


def _clean(host: sdk.Host, answer: dict[str, Any], events: str) -> dict[str, Any]:
    for row in answer[events]:
        row["subject"] = row["subject"] and host.clean(row["subject"])
    if "source" in answer:
        answer["source"] = host.clean(answer["source"])
    return answer


def _context(host: sdk.Host, symbol: str, tokens: int) -> dict[str, Any]:
    answer = _clean(host, ask(host, "context", symbol=symbol), "changes")
    return budget.fit(_with_memories(host, answer, 5), tokens)


@click.command()
@click.argument("target", metavar="[SYMBOL|REF]", required=False)
@click.option("--diff", is_flag=True, help="Take the work tree's changes since REF, or HEAD.")
@click.option(
    "--depth", type=click.IntRange(1, 20), default=_DEPTH, show_default=True, help="Most steps."
)
@sdk.json_option
@click.pass_obj
def impact(host: sdk.Host, target: str | None, diff: bool, depth: int, as_json: bool) -> None:
    """Show what a symbol or a change affects: code, tests, memories, and the risk."""
    if diff:
        answer = ask(host, "impact_of_diff", ref=target or "HEAD", depth=depth)
    elif target:
        answer = ask(host, "impact", symbol=target, depth=depth)
    else:
        raise click.UsageError("Give a SYMBOL or --diff.")
    _print(_with_memories(host, answer, 10), as_json, lambda a: output.impact(a, _FOR_PEOPLE))


@click.command()
@click.argument("symbol")
@click.option(
    "--budget",
    "tokens",
    type=click.IntRange(50, 50_000),
    default=_BUDGET,
    show_default=True,
    metavar="TOKENS",
    help="Most tokens to print.",
)
@sdk.json_option
@click.pass_obj
def context(host: sdk.Host, symbol: str, tokens: int, as_json: bool) -> None:
    """Show a symbol's definition, memories, callers and recent changes."""
    _print(_context(host, symbol, tokens), as_json, lambda answer: answer["text"])


@click.command()
@click.argument("symbol")
@as_of_option
@_limit_option(20)
@sdk.json_option
@click.pass_obj
def history(host: sdk.Host, symbol: str, as_of: str | None, limit: int, as_json: bool) -> None:
    """List the commits that changed a symbol, through renames and moves."""
    answer = ask_as_of(host, as_of, "history", symbol=symbol, limit=limit)
    _print(_clean(host, answer, "results"), as_json, output.history)


@click.command()
@click.option("--since", required=True, metavar="REF|DATE", help="What to compare with.")
@_limit_option(20)
@sdk.json_option
@click.pass_obj
def changes(host: sdk.Host, since: str, limit: int, as_json: bool) -> None:
    """List the symbols that have changed, those with most impact first."""
    _print(ask(host, "changes", since=since, limit=limit), as_json, output.changes)


@click.command()
@click.argument("containing", metavar="[URL_PART]", default="")
@sdk.json_option
@click.pass_obj
def routes(host: sdk.Host, containing: str, as_json: bool) -> None:
    """List HTTP endpoints and their callers, across indexed repositories."""
    _print(ask(host, "routes", containing=containing), as_json, lambda a: output.routes(a, 200))


@click.command()
@click.argument("symbol", default="")
@_limit_option(50)
@sdk.json_option
@click.pass_obj
def entries(host: sdk.Host, symbol: str, limit: int, as_json: bool) -> None:
    """List the commands, mains and routes, or those that reach a symbol."""
    _print(ask(host, "entries", symbol=symbol, limit=limit), as_json, flows.entries)


@click.command()
@click.argument("start")
@click.option(
    "--depth", type=click.IntRange(1, 20), default=4, show_default=True, help="Most steps."
)
@_limit_option(60)
@sdk.json_option
@click.pass_obj
def flow(host: sdk.Host, start: str, depth: int, limit: int, as_json: bool) -> None:
    """Show the calls that a command, route or symbol runs."""
    _print(ask(host, "flow", start=start, depth=depth, limit=limit), as_json, flows.flow)


_RANKINGS = {
    "dead": (output.dead, "List code that nothing uses, the surest first."),
    "complex": (output.most_complex, "List the functions with the most branches."),
    "central": (flows.central, "List the types and functions that most files depend on."),
    "communities": (output.communities, "List groups of symbols that call each other."),
}


def _ranking_command(question: str) -> click.Command:
    text, summary = _RANKINGS[question]

    @click.command(question, help=summary)
    @_limit_option(20)
    @sdk.json_option
    @click.pass_obj
    def command(host: sdk.Host, limit: int, as_json: bool) -> None:
        _print(ask(host, question, limit=limit), as_json, text)

    return command


def _ranking_answer(question: str) -> Callable[[sdk.Host, str], str]:
    return lambda host, _: _RANKINGS[question][0](ask(host, question, limit=_FOR_AGENTS))


def _needed(symbol: str) -> str:
    if not symbol:
        raise sdk.Refusal("this question needs a target.", "Give a symbol.")
    return symbol


def _impact_answer(host: sdk.Host, symbol: str) -> str:
    answer = ask(host, "impact", symbol=symbol) if symbol else ask(host, "impact_of_diff")
    return output.impact(_with_memories(host, answer, 3), _FOR_AGENTS)


COMMANDS: list[click.Command] = [
    *(impact, context, history, changes, routes, entries, flow),
    *map(_ranking_command, _RANKINGS),
]
ANSWERS: dict[str, Callable[[sdk.Host, str], str]] = {
    "impact": _impact_answer,
    "context": lambda host, symbol: _context(host, _needed(symbol), _BUDGET)["text"],
    "history": lambda host, symbol: output.history(
        ask(host, "history", symbol=_needed(symbol), limit=_FOR_AGENTS)
    ),
    "changes": lambda host, since: output.changes(
        ask(host, "changes", since=since or "HEAD", limit=_FOR_AGENTS)
    ),
    "routes": lambda host, part: output.routes(ask(host, "routes", containing=part), 30),
    "entries": lambda host, symbol: flows.entries(ask(host, "entries", symbol=symbol, limit=20)),
    "flow": lambda host, start: flows.flow(ask(host, "flow", start=_needed(start), limit=40)),
    **{question: _ranking_answer(question) for question in _RANKINGS},
}
