"""List a work tree's source files, and the folders that are skipped."""

import os
import sys
from pathlib import Path

from memorax import sdk
from memorax_code.indexer.gitignore import rule_text, rules_for
from memorax_code.indexer.stamps import Stamp, lasting_stamp, stamp_of
from memorax_code.parser import language_of

MAX_FILES = MAX_FOLDERS = 50_000
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT
_UNSEEN = {".git", ".hg", ".svn", "__pycache__"}
_FOREIGN = {"node_modules", "bower_components", "site-packages", "vendor", "dist", ".tox", ".nox"}
_MARKERS = {
    ".git": "another repository",
    "pyvenv.cfg": "a virtual environment",
    "CACHEDIR.TAG": "a cache",
}


class Listing:
    """A folder is named as the start of its files' paths: "" or "src/"."""

    def __init__(self, root: Path) -> None:
        self._root, self._prefix = root, os.path.join(root, "")
        self.files: list[str] = []
        self.skipped: dict[str, str] = {}
        self.folders: dict[str, Stamp] = {}
        self._contents: dict[str, set[str]] = {}
        rules = rules_for(root)
        self._rule_texts = {file: rule_text(file) for file in rules.files}
        level = [""]
        while level:
            paths = rules.kept([path for folder in level for path in self._enter(folder)])
            level = [path for path in paths if self._sort(path)]
            if len(self.files) > MAX_FILES or len(self.folders) + len(level) > MAX_FOLDERS:
                raise sdk.Refusal(
                    f"{root} has over {MAX_FILES:,} source files or folders.",
                    "index a single project, or add what is not its own code to .gitignore.",
                )

    def is_current(self) -> bool:
        """Whether the same files would be listed now."""
        for folder, stamp in self.folders.items():
            if stamp_of(path := self._prefix + folder) != stamp:
                # Editors save by renaming, which changes the folder but not what it holds.
                stamp = lasting_stamp(path)
                if _contents(path) != self._contents[folder]:
                    return False
                self.folders[folder] = stamp
        return all(rule_text(file) == text for file, text in self._rule_texts.items())

    def _enter(self, folder: str) -> list[str]:
        path = self._prefix + folder
        self.folders[folder] = lasting_stamp(path)
        names = self._contents[folder] = _contents(path)
        if folder and (markers := names & _MARKERS.keys()):
            self.skipped[folder] = _MARKERS[min(markers)]
            return []
        if not names and not os.access(path, os.R_OK):
            self.skipped[folder] = "unreadable"
        if ".gitignore" in names:
            file = self._root / folder / ".gitignore"
            self._rule_texts[file] = rule_text(file)
        return [folder + name for name in sorted(names - _MARKERS.keys() - {".gitignore"})]

    def _sort(self, path: str) -> bool:
        """Note a file or a reason to skip, and say whether this is a folder to enter."""
        if (readable := path.encode(errors="replace").decode()) != path:
            self.skipped[readable] = "its name is not UTF-8"
        elif not path.endswith("/"):
            self.files.append(path)
        elif path[:-1].rpartition("/")[2] in _FOREIGN:
            self.skipped[path] = "dependencies or build output"
        else:
            return True
        return False


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Python takes this kind of Windows link for a plain folder."""
    status = entry.stat(follow_symlinks=False) if sys.platform == "win32" else None
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION


def _contents(folder: str) -> set[str]:
    """Give the names that matter to a listing. A link to a folder is never followed."""
    names = set()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if name in _MARKERS or name == ".gitignore":
                    names.add(name)
                elif entry.is_dir(follow_symlinks=False):
                    if name not in _UNSEEN and not _is_junction(entry):
                        names.add(f"{name}/")
                elif language_of(name):
                    names.add(name)
    except OSError:
        return set()
    return names
