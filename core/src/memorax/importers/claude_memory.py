"""Claude Code's own memory: a folder for each project, with a file for each fact."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Notes, Record, Source
from memorax.importers.bundle import HERE, Bundle, Found, Project
from memorax.importers.markdown_files import Page, files_in, read_page
from memorax.importers.markdown_notes import Document
from memorax.redaction.private import without_private

_FIRST_LINES = 50


@attrs.frozen
class _Line:
    cwd: str = ""


def usual_place() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "projects")


def is_its_folder(path: Path) -> bool:
    return path.name == "memory" and path.parent.parent.name == "projects"


def read(path: Path) -> Iterator[Found]:
    """Takes a memory folder, a file in one, or a folder above them."""
    patterns = ("projects/*/memory", "*/memory", "memory")
    folders = next(filter(None, (sorted(path.glob(pattern)) for pattern in patterns)), [])
    is_above = path.name == "projects" or (path / "projects").is_dir()
    for each in folders or [path] * (not is_above):
        project = project_of(each if each.is_dir() else each.parent)
        for file in files_in(each):
            page = read_page(file)
            yield Bundle(project, _records(file, page), file) if isinstance(page, Page) else page


def _records(file: Path, page: Page) -> list[Record]:
    text, about = without_private(page.text).strip(), page.fields.get("description", "")
    texts = [text if about.lower() in text.lower() else f"{about}\n{text}".strip()]
    # The index may hold notes of its own, as may a file from before there was one for each fact.
    if file.name == "MEMORY.md" or (not page.fields and len(re.findall(r"(?m)^#+ ", text)) > 1):
        texts = [note.text for note in Document(text, is_index=True).notes()]
    return [
        Record(
            text=each,
            created_at=page.date,
            source=Source(client="claude-memory"),
            notes=Notes(by_model=True),
            data={key: page.fields[key] for key in ("name", "type") if key in page.fields},
        )
        for each in filter(None, texts)
    ]


def _spelled(path: Path | str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def project_of(memory: Path) -> Project:
    """The folder's name fits several paths, so a transcript beside it has the first word."""
    name = memory.parent.name
    folders = list(_working_folders(memory.parent))
    above = (each for folder in folders for each in (folder, *folder.parents))
    named = [folder for folder in above if _spelled(folder) == name]
    if not (folders or is_its_folder(memory)):
        return HERE
    top = Path(f"{name[0]}:/" if os.name == "nt" else "/")
    return Project(name, tuple(dict.fromkeys(named or folders or _spelled_so(top, name))))


def _working_folders(project: Path) -> Iterator[Path]:
    for transcript in sorted(project.glob("*.jsonl")):
        lines = itertools.islice(sdk.lines_forward(transcript), _FIRST_LINES)
        records = (sdk.shaped(line.decode(errors="replace"), _Line) for line in lines)
        yield from itertools.islice((Path(each.cwd) for each in records if each and each.cwd), 1)


def _spelled_so(folder: Path, name: str) -> Iterator[Path]:
    for child in folder.glob("*/"):
        if (spelled := _spelled(child)) == name:
            yield child
        elif name.startswith(f"{spelled}-"):
            yield from _spelled_so(child, name)
