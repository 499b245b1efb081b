"""Find and read Markdown files, with their front matter and dates."""

import contextlib
import os
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import attrs
import yaml

from memorax import sdk
from memorax.importers.bundle import changed_at, first_date
from memorax.settings.errors import MemoraxError
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

SUFFIXES = (".md", ".markdown", ".mdc", ".mdx")
_MOST_FILES = 2000
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n(\w[\w -]*:.{0,8000}?)\n---[ \t]*(?:\n|\Z)")


@attrs.frozen
class Page:
    fields: dict[str, str]
    """The front matter's plain values, with those under `metadata`."""
    text: str
    date: datetime


def files_in(path: Path) -> list[Path]:
    """Hidden folders, packages and links that lead out of the folder are passed over."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for file in _walk(path):
        if file.is_file() and file.resolve().is_relative_to(path.resolve()):
            found.append(file)
        if len(found) > _MOST_FILES:
            raise MemoraxError(
                f"{path} holds over {_MOST_FILES:,} Markdown files. Nothing was imported.",
                "name the folders that hold your notes, one at a time.",
            )
    return sorted(found)


def _walk(path: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        wanted = (name for name in names if name[0] != "." and name.lower().endswith(SUFFIXES))
        yield from (Path(folder, name) for name in wanted)


def read_page(file: Path) -> Page | sdk.Damaged:
    not_text = sdk.Damaged(record=file, cause="it is not UTF-8 text; save it as UTF-8.")
    try:
        with file.open(encoding="utf-8-sig") as stream:
            text = stream.read(MAX_TEXT_CHARACTERS + 1)
    except UnicodeDecodeError:
        return not_text
    except OSError as error:
        return sdk.Damaged(record=file, cause=f"{error.strerror}.")
    if "\0" in text:
        return not_text
    if len(text) > MAX_TEXT_CHARACTERS:
        cause = f"it is over {MAX_TEXT_CHARACTERS:,} characters; split it."
        return sdk.Damaged(record=file, cause=cause)
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields, text = _fields(front[1]), text[front.end() :]
    stated = first_date(*map(fields.get, ("date", "created", "created_at", "modified")))
    return Page(fields, text, stated or _last_change(file))


def _fields(front_matter: str) -> dict[str, str]:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):  # a model seldom quotes a colon
        fields = dict(re.findall(r"(?m)^\s*(\w+): *(.+)", front_matter))
    fields = fields if isinstance(fields, dict) else {}
    fields |= fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    return {key.lower(): value.strip() for key, value in fields.items() if isinstance(value, str)}


def _last_change(file: Path) -> datetime:
    """A clone gives every file the time of the clone, so ask git for one that is as committed."""
    folder, name = file.resolve().parent, f":(literal){file.resolve().name}"
    if any(os.path.lexists(each / ".git") for each in (folder, *folder.parents)):
        with contextlib.suppress(sdk.GitFailed):
            if not sdk.run_git(folder, "status", "--porcelain", "--", name, seconds=10):
                time = sdk.run_git(folder, "log", "-1", "--format=%at", "--", name, seconds=10)
                return first_date(time.decode()) or changed_at(file)
    return changed_at(file)
