"""`memorax doctor`."""

from collections.abc import Iterator

import click

from memorax import sdk
from memorax.cli.output import print_json, warn
from memorax.hosts.plugin_host import home_host
from memorax.lifecycle.doctor import Examination, examine, mend
from memorax.lifecycle.status import finding_of
from memorax.plugins.discovery import discover
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.store.repairs import dismiss_repairs, repairs
from memorax.text.display import counted, json_option, plain


@click.command()
@click.option("--fix", is_flag=True, help="Mend what can be mended, then check again.")
@json_option
@click.pass_obj
def doctor(home: Home, fix: bool, as_json: bool) -> None:
    """Check the store, model, backend, plugins and clients. Exits 1 if something is wrong."""
    found = examine(home)
    outcomes = list(mend(home, found)) if fix else []
    if fix:
        found = examine(home)
    fixed = [outcome for outcome in outcomes if isinstance(outcome, str)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, sdk.Finding)]
    findings = list(dict.fromkeys([*failures, *found.findings, *_extension_findings(home)]))
    problems = [finding for finding in findings if not finding.until_verified]
    harmless = [*(each for each in findings if each.until_verified), *found.status.offers]
    notes = [f"{each.problem} Hint: {each.hint}" for each in harmless]
    notes += repairs(home)
    if fix:
        dismiss_repairs(home)
    if as_json:
        listed = [{"problem": finding.problem, "hint": finding.hint} for finding in problems]
        print_json({"ok": not problems, "findings": listed, "fixed": fixed, "notes": notes})
    else:
        for name, state in _rows(found):
            click.echo(f"{click.style(f'{plain(name):16}', bold=True)} {plain(state)}")
        for label, lines in (("fixed", fixed), ("note", notes)):
            for line in lines:
                click.echo(f"{click.style(f'{label}:', bold=True)} {plain(line)}")
        for finding in problems:
            warn("problem", finding.problem, finding.hint)
        click.echo(f"Found {counted(len(problems), 'problem')}." if problems else "All is well.")
    if problems:
        raise click.exceptions.Exit(1)


def _extension_findings(home: Home) -> Iterator[sdk.Finding]:
    for extension in discover().extensions:
        try:
            yield from extension.check(home_host(home, extension.name))
        except MemoraxError as error:
            yield finding_of(error)


def _rows(found: Examination) -> Iterator[tuple[str, str]]:
    plugins = discover().found
    yield "Store", f"damaged: {', '.join(found.damaged)}" if found.damaged else "whole"
    yield "Model", "whole" if found.model_is_sound else "missing or damaged"
    yield "Backend", found.status.backend.state
    yield "Plugins", f"{sum(not plugin.error for plugin in plugins)} of {len(plugins)} loaded"
    for client in found.status.clients:
        if client.integrated:
            yield client.name, "connected, and its hooks run" if client.verified else "connected"
        elif client.installed:
            yield client.name, "not connected; `memorax setup` connects it"
