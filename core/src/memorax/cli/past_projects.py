"""The part of setup that offers to import past sessions."""

import re

import click

from memorax.cli.importer import Importer
from memorax.cli.lessons import costliest
from memorax.lifecycle.past_sessions import Past, PastProject
from memorax.settings.home import Home
from memorax.text.display import counted, plain


def list_projects(past: Past) -> str:
    lines = [click.style("Past sessions to import", bold=True)] if past.projects else []
    for number, project in enumerate(past.projects, 1):
        clients = ", ".join(dict.fromkeys(adapter.client.name for adapter, _ in project.sessions))
        sessions = counted(len(project.sessions), "session")
        lines.append(plain(f"  {number:2}. {project.place.main_root}: {sessions} in {clients}"))
    return "".join(f"{line}\n" for line in lines)


def choose_left_out(past: Past, *, err: bool) -> list[PastProject]:
    by_number = {str(number): project for number, project in enumerate(past.projects, 1)}

    def chosen(answer: str) -> list[PastProject]:
        numbers = re.findall(r"[^\s,]+", answer)
        if unknown := [number for number in numbers if number not in by_number]:
            raise click.BadParameter(f"{unknown[0]} is not a number from 1 to {len(by_number)}.")
        return [by_number[number] for number in numbers]

    if not by_number:
        return []
    question = "\nNumbers of projects to leave out and switch off (Enter for none)"
    left_out: list[PastProject] = click.prompt(
        question, default="", show_default=False, value_proc=chosen, err=err
    )
    return left_out


def import_past(home: Home, past: Past, left_out: list[PastProject]) -> str:
    """Give a summary. Vectors follow in the background."""
    importer = Importer(home, "setup")
    importer.leave_out(past.damaged)
    importer.report.withheld = len(past.withheld)
    wanted = [project for project in past.projects if project not in left_out]
    try:
        importer.sessions(pair for project in wanted for pair in project.sessions)
    except KeyboardInterrupt:
        summary = f"{importer.report.text()} `memorax import --client ID` brings the rest."
    else:
        summary = importer.report.text()
    summary = f"{summary}\n{importer.report.way_back()}".rstrip()
    return "\n\n".join(filter(None, (summary, costliest(home, importer.scopes))))
