"""The `memorax user-profile` and `memorax procedures` commands."""

import json
from collections.abc import Callable
from pathlib import Path

import attrs
import click

from memorax import sdk
from memorax.builtin.personal import procedures, repository
from memorax.builtin.personal.editor import Editor, Outcome, Wording
from memorax.builtin.personal.preferences import CONTROL, TYPES
from memorax.builtin.personal.profile import Profile

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)

_id_option = click.option("--id", "name", required=True, help="As `list` shows it.")


def _profile_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--json", is_flag=True, expose_value=False, help="The output is always JSON."),
        click.option("--global", "is_global", is_flag=True, help="The profile for every project."),
        click.option("--repo", type=_FOLDER, help="A project other than the current one."),
    ):
        command = option(command)
    return click.pass_obj(command)


def _wording_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--do-not-apply-when", help="The exceptions; - for none."),
        click.option("--applies-when", help="The situations in which it holds; - for all."),
        click.option(
            "--type",
            "kind",
            type=click.Choice(TYPES),
            help="The default for a new one is workflow.",
        ),
        click.option("--description", required=True, help="The preference, in one sentence."),
    ):
        command = option(command)
    return command


@click.group("user-profile")
def user_profile() -> None:
    """Show and change the preferences that every session begins with."""


@user_profile.command("list")
@_profile_options
def list_preferences(host: sdk.Host, repo: Path | None, is_global: bool) -> None:
    """Show the preferences."""
    host, profile = _chosen(host, repo, is_global)
    Editor(host, profile).catch_up()
    reading = profile.read()
    rows = [
        attrs.asdict(each) | {"trusted": each in reading.trusted}
        for each in reading.page.preferences
    ]
    counts = {"active_count": len(rows), "total_count": reading.page.total_count}
    _print("list", profile, reading.distrust, {**counts, "preferences": rows})


@user_profile.command()
@_wording_options
@_profile_options
def add(
    host: sdk.Host,
    repo: Path | None,
    is_global: bool,
    description: str,
    kind: str | None,
    **conditions: str | None,
) -> None:
    """Add a preference, unless the profile holds it."""
    host, profile = _chosen(host, repo, is_global)
    wording = Wording(description=description, type=kind, **conditions)
    _report("add", profile, Editor(host, profile).add(wording))


@user_profile.command()
@_id_option
@_wording_options
@_profile_options
def update(
    host: sdk.Host,
    repo: Path | None,
    is_global: bool,
    name: str,
    description: str,
    kind: str | None,
    **conditions: str | None,
) -> None:
    """Reword a preference. What is not given stays."""
    host, profile = _chosen(host, repo, is_global)
    wording = Wording(description=description, type=kind, **conditions)
    _report("update", profile, Editor(host, profile).update(name, wording))


@user_profile.command()
@_id_option
@_profile_options
def delete(host: sdk.Host, repo: Path | None, is_global: bool, name: str) -> None:
    """Remove a preference."""
    host, profile = _chosen(host, repo, is_global)
    _report("delete", profile, Editor(host, profile).delete(name))


@click.command("procedures")
@sdk.json_option
@click.pass_obj
def list_procedures(host: sdk.Host, as_json: bool) -> None:
    """List the project's procedures. `memorax forget ID` retires one."""
    files = {procedures.id_of(each.path): each for each in procedures.find(host.project)}
    told = procedures.stored(host) if host.reconcile() else None
    rows, lines = [], []
    for name, each in ((told or {}) | files).items():
        is_told = not each.distrust if told is None else name in told
        fields = attrs.asdict(each, filter=attrs.filters.exclude("text"))
        rows.append(fields | {"trusted": not each.distrust, "id": name, "told": is_told})
        about = each.title + (f". Use when: {each.use_when}" if each.use_when else "")
        about = about if is_told else f"not told: {about}"
        about = f"not trusted: {each.distrust}" if each.distrust else about
        lines.append(f"{_plain(f'{each.path}  {name}')}\n  {_plain(about)}")
    if as_json:
        click.echo(json.dumps({"procedures": rows}))
        return
    for line in lines:
        click.echo(line)
    if rows:
        click.echo("To retire one, run `memorax forget ID`. Deleting its file does not.")
    else:
        click.echo(f"No procedures. They are Markdown files in {repository.PROCEDURE_FOLDER}/.")
    if told is None:
        click.echo("These are only the files. After `memorax start`, the stored ones are listed.")


def _chosen(host: sdk.Host, repo: Path | None, is_global: bool) -> tuple[sdk.Host, Profile]:
    if repo and is_global:
        raise click.UsageError("give --repo or --global, not both.")
    host = host.at(repo) if repo else host
    return host, Profile.of(host, is_global=is_global)


def _report(operation: str, profile: Profile, outcome: Outcome) -> None:
    _print(operation, profile, profile.read().distrust, attrs.asdict(outcome))


def _print(operation: str, profile: Profile, distrust: str, fields: dict[str, object]) -> None:
    where = {"preferences_path": str(profile.path), "trusted": not distrust, "distrust": distrust}
    text = json.dumps(
        {"ok": True, "op": operation, **fields, **where}, indent=2, ensure_ascii=False
    )
    # People read this too, so only what could drive a terminal is escaped.
    for line in text.split("\n"):
        click.echo(
            CONTROL.sub(lambda found: json.dumps(found[0])[1:-1], line).encode(errors="replace")
        )
    if distrust:
        click.echo(_plain(f"warning: {profile.path} is not trusted: {distrust}."), err=True)


def _plain(text: str) -> str:
    return CONTROL.sub("\ufffd", text)
