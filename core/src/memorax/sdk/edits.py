"""Changes to a client's files that can describe, check, apply and undo themselves."""

import abc
import codecs
import contextlib
import difflib
import re
import stat
from pathlib import Path

import attrs

from memorax.sdk.native import Unreadable
from memorax.sdk.values import HookRuntime
from memorax.settings.files import write_atomically

_LINE_END = re.compile(r"\r\n|\r|\n")


@attrs.frozen
class Edit(abc.ABC):
    """A change to one text file that touches only what MemoraX owns in it.

    A subclass gives two functions of the file's text, in which a missing file is the empty
    string. Both must be idempotent, and raise `Unreadable` for text that they cannot parse.
    Writes are atomic and keep the file's mode, byte order mark, line ends and symlink.
    """

    path: Path

    @property
    def shown_path(self) -> Path:
        """What the plan names. Edits that agree in this and in `describe` are listed once."""
        return self.path

    @abc.abstractmethod
    def describe(self) -> str:
        """Say what the edit does, for the plan that the user approves: "add 3 hooks"."""

    @abc.abstractmethod
    def added(self, text: str) -> str:
        """Give the text with our part present and current."""

    @abc.abstractmethod
    def removed(self, text: str) -> str:
        """Give the text without our part. The empty string deletes the file."""

    def is_applied(self) -> bool:
        text = self.read()
        return self.added(text) == text

    def apply(self) -> None:
        self._write(self.added(self.read()))

    def undo(self) -> None:
        self._write(self.removed(self.read()))

    def read(self) -> str:
        try:
            return self.path.read_text("utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self.unreadable("UTF-8", line, error.reason) from error

    def unreadable(self, expected: str, line: int, cause: str) -> Unreadable:
        """Build the error for a file that is not valid in the `expected` format."""
        return Unreadable(
            f"{self.path} is not valid {expected} (line {line}: {cause}). It was not changed.",
            "fix that line, then run the command again.",
        )

    def _write(self, text: str) -> None:
        if text == self.read():
            return
        if not text and not self.path.is_symlink():
            self.path.unlink()
            return
        target = self.path.resolve()
        before, mode = b"", 0o600
        if target.exists():
            before, mode = target.read_bytes(), stat.S_IMODE(target.stat().st_mode)
        text = _with_line_ends_of(before.decode("utf-8-sig"), text)
        encoding = "utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8"
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, text.encode(encoding), mode=mode)


def _with_line_ends_of(old: str, text: str) -> str:
    """Where they are mixed, each old line keeps its own, and new lines get the usual one."""
    ends = _LINE_END.findall(old)
    usual = max(("\n", "\r\n", "\r"), key=ends.count)
    if len(set(ends)) < 2:
        return text.replace("\n", usual)
    *lines, last = text.split("\n")
    new_ends = [usual] * len(lines)
    changes = difflib.SequenceMatcher(None, _LINE_END.split(old)[:-1], lines).get_opcodes()
    for _, old_start, old_stop, start, stop in changes:
        for index, end in zip(range(start, stop), ends[old_start:old_stop], strict=False):
            new_ends[index] = end
    # A lone CR before an empty line's LF would read as one line end.
    for index in range(1, len(lines)):
        if new_ends[index - 1] == "\r" and not lines[index] and new_ends[index] == "\n":
            new_ends[index] = "\r\n"
    return "".join(line + end for line, end in zip(lines, new_ends, strict=True)) + last


@attrs.frozen
class ManagedFile(Edit):
    """A file that is wholly ours. One of that name without the marker is left alone."""

    content: str
    marker: str = attrs.field()

    @marker.validator
    def _is_in_content(self, _: object, marker: str) -> None:
        if marker not in self.content:
            raise ValueError("the content of a ManagedFile must hold its marker")

    def describe(self) -> str:
        return "write this file"

    def added(self, text: str) -> str:
        if text and self.marker not in text:
            raise Unreadable(
                f"{self.path} exists and was not written by MemoraX. It was not changed.",
                "move it away, then run the command again.",
            )
        return self.content

    def removed(self, text: str) -> str:
        return "" if self.marker in text else text


@attrs.frozen
class MarkedBlock(Edit):
    """Lines between two `#` comments, appended to a file that is otherwise the user's."""

    content: str
    marker: str

    def describe(self) -> str:
        return "add a marked block"

    def added(self, text: str) -> str:
        block = f"# >>> {self.marker}\n{self.content.rstrip()}\n# <<< {self.marker}"
        if found := self._find(text):
            return text[: found.start()] + block + text[found.end() :]
        # A missing final line end stays missing, so that removal restores the text exactly.
        return f"{text}{block}\n" if text[-1:] in ("", "\n") else f"{text}\n{block}"

    def removed(self, text: str) -> str:
        if not (found := self._find(text)):
            return text
        before, after = text[: found.start()], text[found.end() :]
        return before + after[1:] if after else before.removesuffix("\n")

    def _find(self, text: str) -> re.Match[str] | None:
        marker = re.escape(self.marker)
        found = re.search(rf"(?ms)^# >>> {marker}$.*?^# <<< {marker}$", text)
        if not found and (half := re.search(rf"(?m)^# (>>>|<<<) {marker}$", text)):
            line = text.count("\n", 0, half.start()) + 1
            raise self.unreadable("around our block", line, "this marker has no partner")
        return found


@attrs.frozen
class _SkillFile(ManagedFile):
    folder: Path

    @property
    def shown_path(self) -> Path:
        return self.folder

    def describe(self) -> str:
        return "install the Skill"

    def undo(self) -> None:
        super().undo()
        for parent in self.path.parents:
            if parent.is_relative_to(self.folder):
                with contextlib.suppress(OSError):  # it is gone, or holds more
                    parent.rmdir()


def skill_files(skills: Path, runtime: HookRuntime) -> list[Edit]:
    """Give the edits that put the Skill into `skills`, the client's folder of all its skills."""
    folder = skills / "memorax"
    stamp = (
        f"\n<!-- Installed by `memorax setup` ({runtime.marker}). Changes are overwritten. -->\n"
    )
    return [
        _SkillFile(folder / name, text + stamp, runtime.marker, folder)
        for name, text in runtime.skill.items()
    ]
