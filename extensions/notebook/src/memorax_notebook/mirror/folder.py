"""The files of a mirror. Nothing here follows a symbolic link."""

import os
import re
import stat
import sys
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import attrs

from memorax import sdk
from memorax_notebook.mirror import parts
from memorax_notebook.mirror.front_matter import Markdown
from memorax_notebook.mirror.ledger import fingerprint, place_of

INDEX, MARKER, ARCHIVE = "MEMORY.md", ".memorax-mirror", "archive/"
MAX_ENTRIES = 5_000
IS_WINDOWS = sys.platform == "win32"
_WAITS = (0.01, 0.05, 0.2, 0.5)
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT
_MAX_BYTES = 4 << 20
# Engramory keeps these beside its notes.
_NOT_NOTES = ("templates", "knowledge")
_KEPT_COPY = re.compile(r"\.conflict-([0-9a-f]{8})-[0-9a-f]{6}\.md$")
_FORMER_INDEX = re.compile(rf"{ARCHIVE}MEMORY-[0-9a-f]{{14}}\.md")
_RESERVED = re.compile(r"|memory|con|prn|aux|nul|com\d|lpt\d|agents|claude|gemini|codebuddy")
_STATED_ID = re.compile(rf"^{parts.ID}: *[\"']?([\w-]+)".encode(), re.M)


@attrs.frozen(kw_only=True)
class File:
    path: str
    modified: float = 0.0
    content: bytes = b""
    page: Markdown = attrs.field(factory=Markdown)
    parts: dict[str, object] = attrs.field(factory=dict)
    refusal: sdk.Refusal | None = None
    """Why it cannot be read."""
    is_held: bool = False
    """Another program may have it open. Letting go changes nothing that a listing shows."""

    @property
    def place(self) -> str:
        return place_of(self.path)

    @property
    def is_archived(self) -> bool:
        return self.path.startswith(ARCHIVE)

    @property
    def stated_id(self) -> str:
        if self.refusal and (found := _STATED_ID.search(self.content)):
            return found[1].decode()
        stated = self.page.fields.get(parts.ID)
        is_id = isinstance(stated, str) and stated.isprintable() and len(stated) <= 500
        return str(stated) if is_id else ""

    def kept_path(self, memory_id: str) -> str:
        """Where this version is set aside. A pass that is repeated makes no second copy."""
        tag = f"{fingerprint(memory_id)[:8]}-{fingerprint(self.content)[:6]}"
        path = PurePosixPath(self.path)
        return str(path.with_name(f"{path.stem[:50]}.conflict-{tag}.md"))


def parsed(path: str, content: bytes, modified: float = 0.0) -> File:
    file = File(path=path, content=content, modified=modified)
    try:
        page = Markdown.parse(content)
        return attrs.evolve(file, page=page, parts=parts.of_file(page, path))
    except sdk.Refusal as refusal:
        return attrs.evolve(file, refusal=refusal)


@attrs.frozen
class Folder:
    root: Path
    listing: dict[str, os.stat_result]
    """Markdown files and symbolic links, by relative path."""

    @classmethod
    def scan(cls, root: Path) -> "Folder":
        listing, pending, count = {}, [""], 0
        while pending:
            prefix = pending.pop()
            with os.scandir(root / prefix) as found:
                for each in found:
                    if (count := count + 1) > MAX_ENTRIES:
                        raise sdk.Refusal(
                            f"{root} holds over {MAX_ENTRIES:,} files and folders.",
                            "give the mirror a folder of its own.",
                        )
                    path = prefix + each.name
                    if each.name.startswith(".") or path in _NOT_NOTES:
                        continue
                    if each.is_dir(follow_symlinks=False):
                        pending += [f"{path}/"] * _is_own(Path(each.path))
                    elif path.lower().endswith(".md") or each.is_symlink():
                        listing[path] = each.stat(follow_symlinks=False)
        return cls(root, dict(sorted(listing.items())))

    def signature(self) -> str:
        listed = self.listing.items()
        return fingerprint([(path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in listed])

    def notes(self) -> list[File]:
        # Where case does not count, the index may be listed as memory.md.
        index = next((path for path in self.listing if path.lower() == INDEX.lower()), INDEX)
        others = {index, *self.former_indexes(), *self.kept_copies()}
        return [self._note(path) for path in self.listing if path not in others]

    def former_indexes(self) -> list[str]:
        return list(filter(_FORMER_INDEX.fullmatch, self.listing))

    def kept_copies(self, memory_id: str = "") -> list[str]:
        tag = fingerprint(memory_id)[:8] if memory_id else ""
        found = ((path, _KEPT_COPY.search(path)) for path in self.listing)
        return [path for path, match in found if match and match[1].startswith(tag)]

    def kept_ids(self) -> list[str]:
        return list(filter(None, (self._note(path).stated_id for path in self.kept_copies())))

    def read(self, path: str) -> bytes:
        """A file that is not there is empty."""
        try:
            status = (self.root / path).lstat()
        except FileNotFoundError:
            return b""
        if not stat.S_ISREG(status.st_mode):
            raise sdk.Refusal(
                "it is a symbolic link or a special file, which is never read.",
                "put the file itself in its place.",
            )
        if status.st_size > _MAX_BYTES:
            raise sdk.Refusal(f"it is over {_MAX_BYTES >> 20} MiB.", "split it.")
        return (self.root / path).read_bytes()

    def still_holds(self, file: File) -> bool:
        return self._note(file.path).content == file.content

    def has(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def write(self, path: str, content: bytes) -> None:
        _patiently(lambda: sdk.write_file(self._inside(path), content))

    def move(self, path: str, target: str) -> None:
        self._inside(target).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # On Windows `rename` refuses a target that exists, as a kept copy may.
        _patiently(lambda: (self.root / path).replace(self.root / target))

    def remove(self, path: str) -> None:
        _patiently(lambda: (self.root / path).unlink(missing_ok=True))

    def _inside(self, path: str) -> Path:
        for parent in (self.root / each for each in PurePosixPath(path).parents[:-1]):
            if _is_link(parent):
                raise sdk.Refusal(
                    f"{parent} is a symbolic link.", "put a real folder in its place."
                )
        return self.root / path

    def _note(self, path: str) -> File:
        try:
            modified = self.listing[path].st_mtime if path in self.listing else 0.0
            return parsed(path, self.read(path), modified)
        except sdk.Refusal as refusal:
            return File(path=path, refusal=refusal)
        except PermissionError:
            hint = "close it in other programs." if IS_WINDOWS else "check its mode."
            unread = sdk.Refusal("it may not be read.", hint)
            return File(path=path, refusal=unread, is_held=IS_WINDOWS)


def _patiently(step: Callable[[], object]) -> None:
    """Windows cannot replace, move or delete a file while a scanner or an editor has it open."""
    for seconds in _WAITS if IS_WINDOWS else ():
        try:
            step()
            return
        except PermissionError:
            time.sleep(seconds)
    step()


def _is_link(path: Path) -> bool:
    """Python takes a Windows junction for a plain folder."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def _is_own(folder: Path) -> bool:
    """Another repository's or mirror's files may be those of a sealed project."""
    is_anothers = os.path.lexists(folder / MARKER) or os.path.lexists(folder / ".git")
    return not (is_anothers or _is_link(folder))


def owner_of(root: Path) -> str:
    """Give the scope that a folder is the mirror of, if any."""
    return Folder(root, {}).read(MARKER).decode(errors="replace").strip() if root.is_dir() else ""


def mark(root: Path, scope: str) -> None:
    sdk.write_file(root / MARKER, f"{scope}\n".encode())


def file_name(title: str, memory_id: str, taken: set[str]) -> str:
    """Give a name that every file system takes, and that no client loads as its instructions."""
    letters = unicodedata.normalize("NFKC", title[:200]).casefold()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters)
    slug = "-".join(parts.shortened(words, 56).rstrip("…").split())
    slug = unicodedata.normalize("NFC", slug.encode()[:120].decode(errors="ignore")).strip("-")
    name, salt = slug, memory_id
    while name in taken or _RESERVED.fullmatch(name):
        salt = fingerprint(salt)
        name = f"{slug or 'note'}-{salt[:6]}"
    return f"{name}.md"
