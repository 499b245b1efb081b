"""The Markdown pages of a bundle: where they are, their front matter, and who wrote them."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

import attrs

from memorax import sdk

BUNDLE = ".repo_memory"
PROFILE = "PROFILE.md"
COMMITS = "resources/commits.md"
PULL_REQUESTS = "resources/prs.md"
ISSUES = "resources/issues.md"
RAW_COMMITS = "raw/git-commits.json"
_NOT_PAGES = {"raw", "user-profile", "procedure-memory"}
_SEAL = "generated_digest"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^(\w[\w-]*)[ \t]*:(.*)$", re.MULTILINE)


@attrs.frozen
class Page:
    fields: Mapping[str, str]
    body: str

    @classmethod
    def parse(cls, text: str) -> "Page":
        front = _FRONT_MATTER.match(text)
        if not front:
            return cls({}, text.strip())
        fields = {key: _unquote(value.strip()) for key, value in _FIELD.findall(front[1])}
        return cls(fields, text[front.end() :].strip())

    def field(self, name: str) -> str:
        return self.fields.get(name, "")

    @property
    def generated_at(self) -> datetime | None:
        try:
            moment = datetime.fromisoformat(self.field("generated_at"))
        except ValueError:
            return None
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    @property
    def is_generated(self) -> bool:
        """Whether it still says just what `build` wrote, however an editor saved it."""
        return self.field(_SEAL) == self._digest()

    def sealed_text(self) -> str:
        lines = (
            f"{key}: {value if key == 'resource_count' else json.dumps(value, ensure_ascii=False)}"
            for key, value in {**self.fields, _SEAL: self._digest()}.items()
        )
        return "\n".join(["---", *lines, "---", "", self.body, ""])

    def _digest(self) -> str:
        fields = sorted(item for item in self.fields.items() if item[0] != _SEAL)
        return sdk.digest(json.dumps(fields) + self.body)[:16]


def _unquote(value: str) -> str:
    try:
        return sdk.parse_json(value, str)
    except sdk.Unreadable:
        return value.strip("\"'")


def read_text(path: Path) -> str:
    """Raise `sdk.Unreadable` for anything but a plain UTF-8 file."""
    if path.is_symlink() or path.parent.is_symlink():
        raise sdk.Unreadable("is a symbolic link, or lies in one")
    if not path.is_file():
        raise sdk.Unreadable("is not a file" if path.exists() else "is missing")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise sdk.Unreadable("is not UTF-8 text") from error
    except OSError as error:
        raise sdk.Unreadable(f"cannot be read ({error.strerror})") from error


def read_page(path: Path) -> Page:
    """A page that cannot be read is empty here. `validate` names the cause."""
    try:
        return Page.parse(read_text(path))
    except sdk.Unreadable:
        return Page({}, "")


def page_names(bundle: Path) -> Iterator[str]:
    """Give the pages' paths within the bundle. Linked folders are not entered."""
    if bundle.is_symlink():
        return
    for folder, folders, files in os.walk(bundle):
        here = Path(folder).relative_to(bundle)
        folders[:] = sorted(
            name for name in folders if name[0] != "." and str(here / name) not in _NOT_PAGES
        )
        yield from ((here / name).as_posix() for name in sorted(files) if name.endswith(".md"))
