"""Write into `.repo_memory/` without overwriting anyone else's files."""

import json
import os
import tempfile
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.repo_memory import pages
from memorax.builtin.repo_memory.pages import Page
from memorax.builtin.repo_memory.repository import Repository


@attrs.define
class Bundle:
    path: Path
    _tracked: set[str]
    written: list[str] = attrs.field(factory=list)
    kept: dict[str, str] = attrs.field(factory=dict)
    """The files that were left alone, and why."""

    @classmethod
    def of(cls, repository: Repository) -> "Bundle":
        path = repository.root / pages.BUNDLE
        for folder in (path, path / "raw", path / "resources"):
            if folder.is_symlink() or folder.is_file():
                what = "a symbolic link" if folder.is_symlink() else "a file"
                raise sdk.Refusal(
                    f"{folder} is {what}, not a folder. Nothing was changed.",
                    "move it away, then run this again.",
                )
        return cls(path, repository.tracked(pages.BUNDLE))

    @property
    def exists(self) -> bool:
        """Personal files alone do not make a bundle."""
        return any(os.path.lexists(self.path / n) for n in (pages.PROFILE, "raw", "resources"))

    def page(self, name: str) -> Page:
        return pages.read_page(self.path / name)

    def hide_from_git(self) -> bool:
        """Say whether the ignore file had to be written."""
        return not os.path.lexists(self.path / ".gitignore") and self._write(".gitignore", "*\n")

    def write_json(self, name: str, data: object) -> None:
        self._write(name, json.dumps(data, indent=2, ensure_ascii=False) + "\n")

    def write_page(self, name: str, page: Page) -> None:
        if os.path.lexists(self.path / name):
            try:
                if not Page.parse(pages.read_text(self.path / name)).is_generated:
                    self.kept[name] = "was written or edited by a person or an agent"
                    return
            except sdk.Unreadable as error:
                self.kept[name] = str(error)
                return
        self._write(name, page.sealed_text())

    def _write(self, name: str, text: str) -> bool:
        if f"{pages.BUNDLE}/{name}" in self._tracked:
            self.kept[name] = "is tracked by git"
            return False
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path, prefix=".writing-") as scratch:
            draft = Path(scratch, "draft")
            draft.write_text(text, "utf-8", errors="replace")
            draft.replace(target)
        self.written.append(name)
        return True
