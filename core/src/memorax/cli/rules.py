"""`memorax off`, `on` and `rules`."""

import os
from pathlib import Path

import click

from memorax.cli.output import print_json
from memorax.plugins.discovery import discover
from memorax.scope.locator import policy_of_checkouts
from memorax.scope.places import read_place
from memorax.scope.registry import Registry
from memorax.scope.rules import Policy, policy_at, switch_for
from memorax.settings.config import Mode, ProjectRule, load_config
from memorax.settings.config_file import add_rule, remove_rules
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import json_option, plain

_SHOWN = 5


def limits(mode: str, clients: list[str] | None, sealed: bool) -> str:
    parts = [mode] if mode != Mode.ON else []
    if clients is not None:
        parts.append(f"open only to {', '.join(clients) or 'no client'}")
    return "; ".join(parts + ["sealed"] * sealed)


def _described(rule: ProjectRule) -> str:
    policy = Policy((rule,))
    patterns = " or ".join(filter(None, (rule.path, rule.remote)))
    return plain(f"{patterns}: {limits(policy.mode, policy.clients, policy.sealed)}")


def _matched(home: Home, rule: ProjectRule) -> list[str]:
    registry = Registry(home)
    scopes = dict.fromkeys(registry.scopes())
    known = (
        registry.sharing(s)[0] for s in scopes if policy_of_checkouts([rule], registry, s).rules
    )
    names = {each.remote or next(iter(each.roots), each.path) for each in known}
    if policy_at([rule], here := read_place(Path.cwd())).rules:
        names.add(here.remote or str(here.main_root))
    return sorted(names)


def _with_matches(home: Home, rule: ProjectRule) -> str:
    if not (names := _matched(home, rule)):
        return f"{_described(rule)}\n  No known project matches it. Check its spelling."
    more = f" and {len(names) - _SHOWN} more" * (len(names) > _SHOWN)
    return f"{_described(rule)}\n  " + plain(f"It matches {', '.join(names[:_SHOWN])}{more}.")


@click.command()
@click.pass_obj
def off(home: Home) -> None:
    """Capture and recall nothing in this project. What is stored stays."""
    rule = switch_for(read_place(Path.cwd()))
    add_rule(home, rule)
    clones = f" and every clone of {rule.remote}" if rule.remote else ""
    click.echo(
        plain(f"MemoraX is off in {rule.path}, all below it{clones}. `memorax on` undoes it.")
    )


@click.command()
@click.pass_obj
def on(home: Home) -> None:
    """Undo `memorax off`."""
    place = read_place(Path.cwd())
    switch = switch_for(place)

    def is_switch(rule: ProjectRule) -> bool:
        same = rule.path == switch.path or (bool(rule.remote) and rule.remote == switch.remote)
        return same and rule == ProjectRule(path=rule.path, remote=rule.remote, mode=Mode.OFF)

    remove_rules(home, is_switch)
    for rule in policy_at(load_config(home).projects, place).rules:
        if rule.mode is Mode.OFF:
            raise MemoraxError(
                f"a wider rule keeps this project off ({_described(rule)}).",
                "see `memorax rules`, and remove or narrow it.",
            )
    click.echo("MemoraX is on in this project.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def rules(ctx: click.Context, as_json: bool) -> None:
    """List, add and remove project rules."""
    if ctx.invoked_subcommand:
        return None
    projects = load_config(ctx.obj).projects
    if as_json:
        return print_json({"rules": projects, "matches": [_matched(ctx.obj, r) for r in projects]})
    for number, rule in enumerate(projects, 1):
        click.echo(f"{number}. {_with_matches(ctx.obj, rule)}")
    if not projects:
        click.echo("There are no project rules. See `memorax rules add --help`.")


@rules.command()
@click.option("--path", default="", metavar="PATTERN", help="Folders, such as '~/work/acme-*'.")
@click.option("--remote", default="", metavar="PATTERN", help="Remotes, such as github.com/acme.")
@click.option("--off", "mode", flag_value=Mode.OFF.value, help="Capture and recall nothing.")
@click.option("--capture-only", "mode", flag_value=Mode.CAPTURE_ONLY.value, help="Recall nothing.")
@click.option("--client", "clients", multiple=True, metavar="ID", help="Be open only to this one.")
@click.option("--sealed", is_flag=True, help="Let nothing of it reach another scope.")
@click.pass_obj
def add(
    home: Home, path: str, remote: str, mode: str | None, clients: tuple[str, ...], sealed: bool
) -> None:
    """Add a rule for all that a pattern matches and all below it, now and in future."""
    if not (path or remote) or not (mode or clients or sealed):
        raise click.UsageError("give --path or --remote, and what is to hold there.")
    for client in clients:
        discover().adapter(client)
    rule = ProjectRule(
        path=path and os.path.abspath(os.path.expanduser(path)),
        remote=remote,
        mode=Mode(mode or Mode.ON),
        clients=clients or None,
        sealed=sealed,
    )
    add_rule(home, rule)
    click.echo(_with_matches(home, rule))


@rules.command()
@click.argument("number", type=click.IntRange(min=1))
@click.pass_obj
def remove(home: Home, number: int) -> None:
    """Remove the rule that `memorax rules` lists under NUMBER."""
    projects = load_config(home).projects
    if number > len(projects):
        raise MemoraxError(f"there is no rule {number}.", "see `memorax rules`.")
    remove_rules(home, projects[number - 1].__eq__)
    click.echo(f"Removed {_described(projects[number - 1])}")
