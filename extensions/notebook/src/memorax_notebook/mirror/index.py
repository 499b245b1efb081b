"""The index MEMORY.md: a block of pointers, beside whatever the user wrote there.

A pointer that the user wrote is not repeated, and prose typed into the block moves above it. Of
the user's lines, only pointers to memories that are gone or archived are removed. If those lines
leave no room, they move whole to archive/MEMORY-….md, with a pointer to it.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from urllib.parse import quote, unquote

import attrs

from memorax import sdk
from memorax_notebook import entries
from memorax_notebook.mirror import parts
from memorax_notebook.mirror.folder import ARCHIVE, INDEX, Folder
from memorax_notebook.mirror.front_matter import decoded, encoded
from memorax_notebook.mirror.ledger import fingerprint, place_of

MAX_LINES, MAX_BYTES = 200, 25_600
_BEGIN, _END = "<!-- memorax:begin {} -->", "<!-- memorax:end -->"
_BEGINNING = re.compile(_BEGIN.format(r"(\w+)"))
_TARGET = r"\]\(\s*(?:<([^<>\n]{1,500})>|([^()\s]{1,500}))"
_POINTER_LINE = re.compile(rf"\s*[-*+] +\[.{{0,500}}?{_TARGET}")


@attrs.frozen(kw_only=True)
class Pointer:
    path: str
    title: str
    hook: str
    type: str

    def line(self) -> str:
        title, hook = _inert(self.title, 80), _inert(self.hook, 120)
        target = re.sub(r"[^\w./-]", lambda c: quote(c[0], errors="surrogateescape"), self.path)
        hook = f"{hook} ".removeprefix(f"{title.rstrip('…')} ").strip()
        return f"- [{title}]({target})" + f" — {hook}" * bool(hook)


def pointers_to(files: Iterable[tuple[str, sdk.Record]]) -> list[Pointer]:
    """The most useful come first. Their words are the memory's, and so are redacted."""
    pointers = []
    for path, record in sorted(files, key=lambda each: _rank(each[1])):
        shared = parts.of_memory(record)
        title, hook = entries.split(record.text)[0], str(shared.get("description", ""))
        if "status" in shared:
            hook = f"{shared['status']}: {hook}" if hook != title else str(shared["status"])
        kind = str(shared["type"]) if shared["type"] in parts.TYPES else "reference"
        pointers.append(Pointer(path=path, title=title, hook=hook, type=kind))
    return pointers


def _rank(record: sdk.Record) -> tuple[object, ...]:
    """Pinned, then `user` and `feedback` notes, open tasks by priority, useful, and newest."""
    is_task, priority = record.kind == entries.TASK, record.data.get("priority")
    is_closed = is_task and record.data.get("status") in entries.CLOSED
    return (
        not record.notes.pinned,
        is_closed or record.notes.wrong,
        record.data.get("type") not in ("user", "feedback"),
        not is_task,
        entries.PRIORITIES.index(str(priority) if priority in entries.PRIORITIES else "medium"),
        -record.notes.useful,
        -entries.created_at(record).timestamp(),
        record.id,
    )


def targets_in(text: str) -> list[str]:
    text = re.sub(r"<!--.*?(?:-->|\Z)|`[^`\n]*`", "", text, flags=re.S)
    return [_path(found) for found in re.finditer(_TARGET, text)]


def update(
    folder: Folder, pointers: Sequence[Pointer], gone: Collection[str], written: Collection[str]
) -> list[str]:
    """Write the index, without pointers to the places in `gone`.

    `written` holds the digests of the block's lines so far; the new ones are returned.
    """
    for path in folder.former_indexes() if gone else ():
        text, bom, newline = decoded(folder.read(path))
        if (kept := "\n".join(_without(text.split("\n"), gone))) != text:
            folder.write(path, encoded(kept, bom, newline))
    content = folder.read(INDEX)
    text, bom, newline = decoded(content)
    ours = {*written, *(fingerprint(pointer.line()) for pointer in pointers)}
    before, after = (_without(lines, gone) for lines in _by_hand(text, ours))
    before = before if text else ["# Memory index", ""]

    def whole(block: list[str]) -> bytes:
        return encoded("".join(f"{line}\n" for line in (*before, *block, *after)), bom, newline)

    def is_small(block: list[str]) -> bool:
        lines = len(before) + len(block) + len(after)
        return lines <= MAX_LINES and len(whole(block)) <= MAX_BYTES

    listed = {place_of(posixpath.normpath(each)) for each in targets_in("\n".join(before + after))}
    unlisted = [pointer for pointer in pointers if place_of(pointer.path) not in listed]
    if not is_small(_block([], len(unlisted))):
        former = f"{ARCHIVE}MEMORY-{fingerprint(before, after)}.md"
        folder.write(former, whole([]))
        before = ["# Memory index", "", f"- [The earlier index]({former}) — it had no room left"]
        after, unlisted = [], list(pointers)
    counts = range(min(len(unlisted), MAX_LINES), -1, -1)
    block = next(filter(is_small, (_block(unlisted[:n], len(unlisted) - n) for n in counts)))
    is_same = decoded(whole(block))[0].rstrip("\n") == text.rstrip("\n")
    if (not is_same or len(content) > MAX_BYTES) and folder.read(INDEX) == content:
        folder.write(INDEX, whole(block))
    return [fingerprint(line) for line in block]


def _block(pointers: Sequence[Pointer], left_out: int) -> list[str]:
    lines = []
    for kind in dict.fromkeys(pointer.type for pointer in pointers):
        lines += [f"## {kind}", *(each.line() for each in pointers if each.type == kind)]
    if left_out:
        lines.append(f"> {left_out} more are left out. `memorax search` finds them.")
    return [_BEGIN.format(fingerprint(lines)), *lines, _END] if lines else []


def _by_hand(text: str, ours: Collection[str]) -> tuple[list[str], list[str]]:
    """Give the user's lines before and after the block. What was typed into it moves before it."""
    lines = text.removesuffix("\n").split("\n") if text else []
    for start, line in enumerate(lines):
        if beginning := _BEGINNING.fullmatch(line.strip()):
            rest = lines[start + 1 :]
            end = next((n for n, each in enumerate(rest) if each.strip() == _END), len(rest))
            inside = [] if fingerprint(rest[:end]) == beginning[1] else rest[:end]
            typed = [each for each in inside if each.strip() and fingerprint(each) not in ours]
            return lines[:start] + typed, rest[end + 1 :]
    return lines, []


def _without(lines: list[str], gone: Collection[str]) -> list[str]:
    def is_gone(line: str) -> bool:
        found = _POINTER_LINE.match(line)
        return found is not None and place_of(posixpath.normpath(_path(found))) in gone

    return [line for line in lines if not is_gone(line)]


def _path(found: re.Match[str]) -> str:
    return unquote((found[1] or found[2]).partition("#")[0], errors="surrogateescape")


def _inert(text: str, width: int) -> str:
    """Keep stored text from becoming a link, a comment or code."""
    line = "".join(filter(str.isprintable, parts.shortened(text, width)))
    return line.translate(str.maketrans("[]<>`\\", "()‹›'/"))
