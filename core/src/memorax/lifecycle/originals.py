"""The state of a client's files before setup, without their content, which may hold keys."""

import contextlib
import hashlib
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from memorax import sdk
from memorax.sdk.json_edits import Vacancy, sparing, vacancies_of
from memorax.settings.files import write_atomically

_LINE_END = re.compile(rb"\r\n|\r|\n")
_BLANK = b"\xef\xbb\xbf \t\r\n"  # with the byte order mark


@attrs.frozen(kw_only=True)
class Original:
    existed: bool
    blank: str | None = None
    """The whole file, if it held nothing but white space."""
    vacancies: tuple[Vacancy, ...] = ()
    line_ends: tuple[str, ...] = ()
    """Each line's, if they were mixed. They fit the lines that `digest` stands for."""
    digest: str = ""

    @classmethod
    def of(cls, path: Path, edits: Sequence[sdk.Edit]) -> "Original":
        if not path.exists():
            return cls(existed=False)
        data = path.read_bytes()
        ends = tuple(end.decode() for end in _LINE_END.findall(data))
        mixed = len(set(ends)) > 1
        return cls(
            existed=True,
            blank=None if data.strip(_BLANK) else data.decode(),
            vacancies=tuple(vacancy for edit in edits for vacancy in vacancies_of(edit)),
            line_ends=ends if mixed else (),
            digest=_digest(data) if mixed else "",
        )

    @contextlib.contextmanager
    def restored_after(self, path: Path) -> Iterator[None]:
        """Around the undoing of all edits to the file."""
        before, mode = path.read_bytes(), stat.S_IMODE(path.stat().st_mode)
        yield
        data = path.read_bytes() if path.exists() else b""
        # Edits delete a file that they have emptied, and keep a symlink's target valid.
        emptied = data.strip(_BLANK) in (b"", b"{}", b"[]")
        if emptied and not self.existed:
            path.unlink(missing_ok=True)
        elif emptied and self.blank is not None:
            write_atomically(path, self.blank.encode(), mode=mode)
        elif _digest(data) == self.digest and len(set(_LINE_END.findall(before))) > 1:
            ends = iter(self.line_ends)
            write_atomically(path, _LINE_END.sub(lambda _: next(ends).encode(), data), mode=mode)


def _digest(data: bytes) -> str:
    return hashlib.sha256(_LINE_END.sub(b"\n", data)).hexdigest()


@attrs.frozen
class Originals:
    """Of one client, by real path."""

    files: dict[Path, Original] = attrs.field(factory=dict)
    folders: tuple[Path, ...] = ()
    """Those that setup had to make."""

    def before_applying(self, edits: Sequence[sdk.Edit]) -> "Originals":
        """Look at every file anew, except those that an earlier setup has changed."""
        files, folders = dict(self.files), set(self.folders)
        for path in {edit.path.resolve() for edit in edits}:
            own = [edit for edit in edits if edit.path.resolve() == path]
            if path not in files or not any(map(is_present, own)):
                files[path] = Original.of(path, own)
            folders.update(folder for folder in path.parents if not folder.exists())
        return Originals(files, tuple(sorted(folders)))

    def undo(self, edits: Sequence[sdk.Edit]) -> None:
        with contextlib.ExitStack() as restoring:
            changed = {edit.path.resolve() for edit in edits if is_present(edit)}
            for path in changed & self.files.keys():
                restoring.enter_context(self.files[path].restored_after(path))
            for edit in reversed(edits):
                original = self.files.get(edit.path.resolve())
                sparing(edit, original.vacancies if original else ()).undo()
        remove_if_empty(self.folders)


def is_present(edit: sdk.Edit) -> bool:
    """Whether the file holds something of ours, current or not."""
    text = edit.read()
    return edit.removed(text) != text


def remove_if_empty(folders: Sequence[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):  # it is gone, or holds something
            folder.rmdir()
