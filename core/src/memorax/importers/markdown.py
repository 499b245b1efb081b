"""Instruction files, notes and decision records."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Notes, Record, Status
from memorax.importers import claude_memory
from memorax.importers.bundle import EVERYWHERE, HERE, Bundle, Found, Project, Remark, first_date
from memorax.importers.markdown_files import SUFFIXES, Page, files_in, read_page
from memorax.importers.markdown_notes import Document, Note
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.redaction.private import without_private
from memorax.text.dates import parse_date

_LABEL = r"(?im)^[-*|\s]{{0,9}}{}[* ]*[:|][*\s]*+([^|\n]{{1,300}})"
_DATE, _STATUS = (re.compile(_LABEL.format(name)) for name in ("date", "status"))
_SUPERSEDED = re.compile(r"(?im)^\W{0,9}superseded by\b")
_DATED_HEADING = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_HAS_ENDED = re.compile(r"(?i)\W*(?:superseded|deprecated|rejected|withdrawn|obsolete)")
# Codex keeps all projects in one file, as groups that name their folders.
_GROUP = re.compile(r"(?m)^(?=# Task Group\b)")
_APPLIES_TO = re.compile(r"(?m)^applies_to:\s*(?:cwd=)?`?([^;`\n]*)")
_BOOKKEEPING = re.compile(
    r"(?m)^(?:applies_to|scope):.*|^#+ (?:rollout_summary_files|keywords)\s*\n(?:[^#\n].*\n?|\n)*"
)
_ADDED_BY_A_MODEL = re.compile(r"\w+ Added Memories")
_DRAFTS_OF_GROUPS = ("memory_summary.md", "raw_memories.md", "rollout_summaries", "skills")


def read(path: Path) -> Iterator[Found]:
    """What a client loads in every project holds in every project."""
    general = {file.resolve() for file in _for_all_projects(discover().adapters)}
    for file in _notes_in(path):
        is_general = file.resolve() in general and not _is_a_models(file)
        project = EVERYWHERE if is_general else HERE
        if claude_memory.is_its_folder(file.parent):
            project = claude_memory.project_of(file.parent)
        yield from _read_file(file, project)


def read_instructions(adapters: Sequence[Adapter], roots: Iterable[Path]) -> Iterator[Found]:
    general = _for_all_projects(adapters)
    seen = {file.resolve() for file in general}
    for file in general:
        # What a model noted without naming a project may be about any.
        found = _read_file(file, HERE if _is_a_models(file) else EVERYWHERE)
        yield from (each for each in found if not isinstance(each, Bundle) or each.project != HERE)
    for root in roots:
        for adapter in adapters:
            # A cloned file may be a link to any other.
            allowed = (root.resolve(), adapter.client.config_home.resolve())
            for file in _loaded(adapter, root):
                if (real := file.resolve()) not in seen and any(map(real.is_relative_to, allowed)):
                    seen.add(real)
                    yield from _read_file(file, Project(root.name, (root,)))


def _for_all_projects(adapters: Sequence[Adapter]) -> list[Path]:
    nowhere = Path(os.path.abspath(os.sep))
    found = {
        file.resolve(): file
        for adapter in adapters
        for file in _loaded(adapter, nowhere)
        if file.is_relative_to(adapter.client.config_home)
    }
    return list(found.values())


def _loaded(adapter: Adapter, folder: Path) -> Iterator[Path]:
    for path in filter(os.path.exists, adapter.instructions(folder)):
        if not claude_memory.is_its_folder(path):
            yield from (file for file in _notes_in(path) if file.suffix.lower() in SUFFIXES)


def _notes_in(path: Path) -> list[Path]:
    files, groups = files_in(path), path / "MEMORY.md"
    if isinstance(page := groups in files and read_page(groups), Page) and _GROUP.search(page.text):
        return [file for file in files if file.relative_to(path).parts[0] not in _DRAFTS_OF_GROUPS]
    return files


def _is_a_models(file: Path) -> bool:
    """Whether it lies in a client's own memory, such as `~/.codex/memories`."""
    return bool(re.search(r"/\.\w+/(?:[^/]+/){0,2}memor(?:y|ies)/", file.absolute().as_posix()))


def _read_file(file: Path, project: Project) -> Iterator[Found]:
    if isinstance(page := read_page(file), sdk.Damaged):
        yield page
        return
    by_project: defaultdict[Project, list[Record]] = defaultdict(list)
    # First, since a private part may reach over several notes.
    parts = _GROUP.split(without_private(page.text))
    for number, part in enumerate(parts):
        owner, part = (_project_of(part), _BOOKKEEPING.sub("", part)) if number else (project, part)
        for note in Document(part, is_index=file.name == "MEMORY.md").notes():
            if stated := _DATE.search(note.decision):
                try:
                    parse_date(stated[1].strip("* "))
                except ValueError as error:
                    yield Remark(f"{file}: {error}. The file's own date is used.")
            is_added = any(map(_ADDED_BY_A_MODEL.fullmatch, note.headings))
            notes = Notes(by_model=is_added or len(parts) > 1 or _is_a_models(file))
            # A model may have added it in any project.
            target = HERE if is_added and owner == EVERYWHERE else owner
            by_project[target].append(attrs.evolve(_record(note, page), notes=notes))
    for owner, records in (by_project or {project: []}).items():
        yield Bundle(owner, records, file)


def _project_of(group: str) -> Project:
    """Words may follow the folder, whose own name may have blanks."""
    words = applies[1].split() if (applies := _APPLIES_TO.search(group)) else []
    spellings = (" ".join(words[:count]).rstrip(",") for count in range(len(words), 0, -1))
    folders = [Path(os.path.expanduser(each)) for each in spellings]
    found = [each for each in folders if each.is_absolute() and os.path.isdir(each)][:1]
    if not found and len(folders) == 1 and folders[0].is_absolute():
        found = folders  # it is gone, and its sessions have a scope all the same
    name = (found or folders[-1:] or [Path()])[0].name
    return Project(name or group.partition("\n")[0].rpartition(":")[2].strip(), tuple(found))


def _record(note: Note, page: Page) -> Record:
    date, status = (each.search(note.decision) for each in (_DATE, _STATUS))
    in_headings = _DATED_HEADING.findall(" ".join(reversed(note.headings)))
    has_ended = _HAS_ENDED.match(status[1] if status else page.fields.get("status", ""))
    return Record(
        text=note.text,
        created_at=first_date(date and date[1].strip("* "), *in_headings) or page.date,
        status=Status.ARCHIVED if has_ended or _SUPERSEDED.search(note.decision) else Status.ACTIVE,
    )
