"""Procedures: Markdown files that give the steps of a recurring task."""

import os
import re
import sys
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.personal import files, trust
from memorax.builtin.personal.ledger import digest
from memorax.builtin.personal.repository import PROCEDURE_FOLDER

KIND = "procedure"
_MAX_BYTES = 16 * 1024
_TITLE = re.compile(r"(?m)^# +(.+)")
_USE_WHEN = re.compile(r"(?im)^[-*_# ]*use when[*_]*(?:[:：]|$)[*_]*\s*(.+)")


@attrs.frozen(kw_only=True)
class Procedure:
    path: str
    """Relative to the project's root."""
    title: str = ""
    use_when: str = ""
    text: str = ""
    distrust: str = ""
    """Why it is not used. Such a file is not read."""


def find(project: sdk.Project) -> list[Procedure]:
    """Give the main work tree's procedures. A linked one's own replace those of the same name."""
    roots = dict.fromkeys((project.main_root, project.root))
    homes = {name: root for root in roots for name in _names(root / PROCEDURE_FOLDER)}
    return [_read(project, homes[name], name) for name in sorted(homes)]


def stored(host: sdk.Host) -> dict[str, Procedure]:
    """Give, by id, those that are told. What a teammate shared can only be searched."""
    own = (each for each in host.memories(KIND, limit=sys.maxsize) if not each.author)
    return {each.id: parse(str(each.data.get("path", "")), each.text) for each in own}


def id_of(path: str) -> str:
    """Files of one name are one procedure, in whichever work tree or clone."""
    return digest(KIND, Path(path).name)


def _names(folder: Path) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return [n for n in names if n.endswith(".md") and not n.startswith(".") and n.isprintable()]


def _read(project: sdk.Project, root: Path, file_name: str) -> Procedure:
    name = f"{PROCEDURE_FOLDER}/{file_name}"
    path = Path(os.path.relpath(root / name, project.root)).as_posix()
    if not project.is_repository:
        return Procedure(path=path, distrust="outside a repository, nothing shows who wrote it")
    if reason := trust.distrust(root, name):
        return Procedure(path=path, distrust=reason)
    try:
        text = files.read_text(root / name, _MAX_BYTES)
    except sdk.Unreadable as error:
        return Procedure(path=path, distrust=str(error))
    if not text.strip():
        return Procedure(path=path, distrust="it is empty")
    return parse(path, text)


def parse(path: str, text: str) -> Procedure:
    title, use_when = _TITLE.search(text), _USE_WHEN.search(text)
    return Procedure(
        path=path,
        title=title[1].strip() if title else Path(path).stem.replace("-", " "),
        use_when=use_when[1].strip() if use_when else "",
        text=text,
    )
