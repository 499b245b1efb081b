"""`memorax import --from`, and the part of setup that offers it."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import attrs
import click

from memorax import sdk
from memorax.cli.importer import Importer
from memorax.cli.output import dim, print_json, warn
from memorax.importers.bundle import Bundle, Found, Project, Remark
from memorax.importers.kinds import KINDS, find
from memorax.importers.placement import Placement, Placer
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.scope.places import read_place
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import counted, cut, plain

_PREVIEW_CHARACTERS = 110


@attrs.frozen
class Source:
    kind: str
    found: list[Found]

    @property
    def bundles(self) -> list[Bundle]:
        return [each for each in self.found if isinstance(each, Bundle)]


def read_source(kind: str, path: Path | None) -> Source:
    here = [read_place(Path.cwd()).root]
    found = (
        list(KINDS[kind].read(path.absolute())) if path else find(kind, discover().adapters, here)
    )
    if not found:
        raise MemoraxError(
            f"nothing to import as {kind} was found in {path or 'the usual places'}.",
            f"name its file or folder: memorax import --from {kind} PATH",
        )
    source = Source(kind, found)
    if all(isinstance(each, Bundle) and not each.records for each in found):
        warn("warning", f"{path or kind} holds nothing to remember.")
    return source


def find_sources(
    kinds: Iterable[str], adapters: Sequence[Adapter], roots: list[Path]
) -> list[Source]:
    """Another tool's broken files must not stop a setup."""
    sources = []
    for kind in kinds:
        try:
            sources.append(Source(kind, find(kind, adapters, roots)))
        except (MemoraxError, OSError) as error:
            warn("warning", f"{kind} is not offered for import: {error}")
    return [source for source in sources if any(each.records for each in source.bundles)]


def place(home: Home, source: Source, chosen: Mapping[str, Path], *, may_ask: bool) -> Placement:
    placer, answers = Placer(home), dict(chosen)
    placement = placer.place(source.bundles, answers)
    if may_ask and placement.undecided and sys.stdin.isatty():
        for project, count in placement.undecided.items():
            if folder := _ask(project, count):
                answers[project.name] = folder
        placement = placer.place(source.bundles, answers)
    for project, count in placement.undecided.items():
        folders = " or ".join(map(str, project.folders))
        cause = f"may be {folders}" if folders else "is not known here"
        warn(
            "warning",
            f"the project {project.name!r} {cause}, so {_memories(count)} stayed out.",
            f"memorax import --from {source.kind} … --project={project.name}=FOLDER",
        )
    for remark in (each for each in source.found if isinstance(each, Remark)):
        warn("note", remark.text)
    return placement


def _ask(project: Project, count: int) -> Path | None:
    numbered = {str(number): folder for number, folder in enumerate(project.folders, 1)}

    def folder_of(answer: str) -> Path | None:
        folder = numbered.get(answer.strip()) or Path(answer.strip()).expanduser().absolute()
        if answer.strip() and folder not in project.folders and not folder.is_dir():
            raise click.BadParameter(plain(f"{folder} is not a folder."))
        return folder if answer.strip() else None

    click.echo(plain(f"Which project is {project.name!r} ({_memories(count)})?"), err=True)
    for number, folder in numbered.items():
        click.echo(plain(f"  {number}. {folder}"), err=True)
    question = f"{'A number or a' if numbered else 'Its'} folder (Enter leaves it out)"
    answer: Path | None = click.prompt(
        question, default="", show_default=False, value_proc=folder_of, err=True
    )
    return answer


def store(importer: Importer, source: Source, placement: Placement) -> None:
    importer.leave_out(each for each in source.found if isinstance(each, sdk.Damaged))
    importer.report.kept_out += placement.withheld
    importer.report.undecided |= {key.name: count for key, count in placement.undecided.items()}
    for share in placement.shares:
        importer.notes(share.folder, list(share.records.values()), share.holding)


def preview(source: Source, placement: Placement, *, as_json: bool) -> None:
    damaged = [each for each in source.found if isinstance(each, sdk.Damaged)]
    for each in damaged:
        warn("warning", f"{each.record} would be left out: {each.cause}")
    if as_json:
        shares = [
            {"project": s.name, "memories": list(s.records.values())} for s in placement.shares
        ]
        undecided = {project.name: count for project, count in placement.undecided.items()}
        left_out = {"kept_out": placement.withheld, "undecided": undecided, "damaged": damaged}
        return print_json({"projects": shares, **left_out})
    for share in placement.shares:
        click.echo(click.style(plain(f"{share.name}: {_memories(len(share.records))}"), bold=True))
        for record in share.records.values():
            line = cut(" ".join(record.whole_text.split()), _PREVIEW_CHARACTERS)
            click.echo(f"  {dim(f'{record.created_at:%Y-%m-%d}')}  {plain(line)}")
    if placement.withheld:
        click.echo(f"Project rules keep out {_memories(placement.withheld)}.")
    click.echo("Nothing was stored.")


def list_sources(sources: Sequence[Source]) -> str:
    lines = [click.style("Other memories to import", bold=True)] if sources else []
    for source in sources:
        counts: dict[str, int] = {}
        for bundle in filter(lambda bundle: bundle.records, source.bundles):
            name = str(bundle.file if source.kind == "markdown" else bundle.project.name)
            counts[name] = counts.get(name, 0) + len(bundle.records)
        lines.append(f"  memorax import --from {source.kind}")
        lines += [plain(f"      {name}: {_memories(count)}") for name, count in counts.items()]
    return "".join(f"{line}\n" for line in lines)


def import_sources(home: Home, sources: Sequence[Source], *, may_ask: bool) -> str:
    """Each is an import of its own, so that each can be taken back."""
    lines = []
    for source in sources:
        importer = Importer(home, f"--from {source.kind}")
        store(importer, source, place(home, source, {}, may_ask=may_ask))
        lines.append(
            f"{source.kind}: {importer.report.text()} {importer.report.way_back()}".strip()
        )
    return "\n".join(lines)


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")
