"""The `memorax repo-memory` commands."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import attrs
import click

from memorax import sdk
from memorax.builtin.repo_memory import builder, evidence, jobs, pages, updates, validation
from memorax.builtin.repo_memory.bundle import Bundle
from memorax.builtin.repo_memory.markdown import printable
from memorax.builtin.repo_memory.repository import Repository
from memorax.builtin.repo_memory.settings import HistoryMode, Settings

_Function = Callable[..., None]
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_COUNT = click.IntRange(1, 1_000_000)
_repo_option = click.option(
    "--repo-path", "--repo", type=_FOLDER, default=".", help="The repository, if not this one."
)


def _report_options(command: _Function) -> _Function:
    command = click.option("--json", is_flag=True, expose_value=False, help="The default.")(command)
    return click.option("--pretty", is_flag=True, help="Indent the JSON.")(command)


def _history_options(command: _Function) -> _Function:
    for option in (
        click.option("--summary-chars", type=_COUNT, help="How much to keep of each description."),
        click.option("--issue-limit", type=_COUNT, help="How many issues to fetch."),
        click.option("--pr-limit", type=_COUNT, help="How many pull requests to fetch."),
        click.option("--commit-limit", type=_COUNT, help="How many commits to list."),
        click.option(
            "--history-mode",
            type=click.Choice(get_args(HistoryMode)),
            help="Which history to collect.",
        ),
        click.option("--snapshot-ref", default="HEAD", help="The commit to describe."),
        _repo_option,
    ):
        command = option(command)
    return command


def _settings(host: sdk.Host, flags: dict[str, Any]) -> Settings:
    given = {name: value for name, value in flags.items() if value is not None}
    return attrs.evolve(host.settings(Settings), **given)


def _print_report(report: dict[str, object], pretty: bool) -> None:
    click.echo(json.dumps(report, indent=2 if pretty else None))
    if not report["ok"]:
        click.get_current_context().exit(1)


@click.group()
def repo_memory() -> None:
    """Keep a wiki of this repository in .repo_memory/."""


@repo_memory.command()
@_history_options
@sdk.json_option
@click.pass_obj
def build(
    host: sdk.Host, /, repo_path: Path, snapshot_ref: str, as_json: bool, **flags: Any
) -> None:
    """Write the wiki's overview and history pages from git, with no model."""
    repository = Repository.open(repo_path, snapshot_ref)
    built = builder.build(host, repository, _settings(host, flags))
    if as_json:
        return _print_report(built.as_json(), pretty=False)
    bundle = built.bundle
    lines = [f"Wrote {bundle.path / name}" for name in bundle.written if name.endswith(".md")]
    lines += (f"Kept {name}: it {why}." for name, why in bundle.kept.items())
    click.echo(printable("\n".join([*lines, *built.notices])))
    if not built.validation.ok:
        raise sdk.Refusal(
            printable(f"the bundle is not valid: {'; '.join(built.validation.errors)}"),
            "repair those files, or delete them and build again.",
        )


@repo_memory.command()
@_history_options
@click.option("--reuse", is_flag=True, help="Refresh the evidence of an existing bundle.")
@click.option("--progress", is_flag=True, help="Name each step on standard error.")
@_report_options
@click.pass_obj
def collect(
    host: sdk.Host,
    /,
    repo_path: Path,
    snapshot_ref: str,
    reuse: bool,
    progress: bool,
    pretty: bool,
    **flags: Any,
) -> None:
    """Gather commits, pull requests and issues into raw/."""
    repository = Repository.open(repo_path, snapshot_ref)
    bundle = Bundle.of(repository)
    if bundle.exists and not reuse:
        raise sdk.Refusal(f"{bundle.path} exists.", "add --reuse to refresh its evidence.")
    if progress:
        click.echo("Reading the history", err=True)
    gathered = evidence.gather(repository, _settings(host, flags), host.clean)
    if progress:
        click.echo("Writing the evidence", err=True)
    _print_report(evidence.store(gathered, bundle), pretty)


@repo_memory.command("detect-updates")
@_history_options
@_report_options
@click.pass_obj
def detect_updates(
    host: sdk.Host, /, repo_path: Path, snapshot_ref: str, pretty: bool, **flags: Any
) -> None:
    """Report what the wiki lacks, and change nothing."""
    repository = Repository.open(repo_path, snapshot_ref)
    _print_report(updates.detect(repository, _settings(host, flags), host.clean), pretty)


@repo_memory.command()
@click.argument("path", type=_FOLDER, required=False)
@_report_options
@click.pass_obj
def validate(host: sdk.Host, path: Path | None, pretty: bool) -> None:
    """Check the wiki's format.

    PATH is a repository, or its .repo_memory folder.
    """
    path = path or host.project.root
    is_bundle = path.absolute().name == pages.BUNDLE or (
        (path / pages.PROFILE).exists() and not (path / pages.BUNDLE).exists()
    )
    report = validation.validate(path if is_bundle else path / pages.BUNDLE)
    _print_report(report.as_json(), pretty)


@repo_memory.command()
@_repo_option
@_report_options
@click.pass_obj
def maintain(host: sdk.Host, repo_path: Path, pretty: bool) -> None:
    """Build the wiki if it is missing or invalid, or update it if that is due."""
    decision = builder.maintain(host, Repository.open(repo_path), host.settings(Settings))
    _print_report(decision, pretty)


@repo_memory.command("jobs")
@sdk.json_option
@click.pass_obj
def list_jobs(host: sdk.Host, as_json: bool) -> None:
    """List this repository's recent background jobs."""
    recent = jobs.recent(host)
    if as_json:
        return click.echo(json.dumps({"ok": True, "jobs": recent}))
    entries = ("\n".join(f"{key}: {value}" for key, value in job.items()) for job in recent)
    click.echo(printable("\n\n".join(entries)) or "No jobs.")
