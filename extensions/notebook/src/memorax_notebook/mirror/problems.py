"""The problems in a mirror's folder that the user has to know or mend."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_notebook.mirror import index, parts, wikilinks
from memorax_notebook.mirror.comparison import MAX_FILES
from memorax_notebook.mirror.folder import INDEX, Folder, owner_of
from memorax_notebook.mirror.front_matter import decoded
from memorax_notebook.mirror.ledger import Ledger, Mirror, Presence, Trouble, read_ledger

_TROUBLES = {
    Trouble.SEALED: ("it comes from a sealed project, and is not taken in.", "remove it."),
    Trouble.ERASED: (
        "its memory was erased, or has left the project.",
        f"delete the file or, to make a new memory of it, its line {parts.ID}.",
    ),
    Trouble.PRIVATE: ("all of its text is private.", "move it out of the folder."),
    Trouble.OTHER_KIND: (
        "a memory cannot change its kind.",
        "put `kind` back, or copy the file: the copy becomes a new memory.",
    ),
}
_LEAVES = ("{!r} leaves the folder, and is never read.", "bring that file in, or remove the link.")
_DEAD = ("{!r} is a dead link.", "write that file, or mend the link.")
_ATTACHMENT = re.compile(r"\.(?!md$)[a-z][a-z0-9]{1,5}$", re.I)
_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.I)


def problems_of(host: sdk.HomeHost, mirror: Mirror) -> list[sdk.Finding]:
    root = Path(mirror.folder)
    again = f"run `memorax mirror {root}` in {mirror.root}"
    try:
        error = mirror.error if owner_of(root) else "the folder is missing, or was emptied."
        found = [] if error else list(_in(Folder.scan(root), read_ledger(host, mirror), again))
    except (OSError, sdk.Refusal) as fault:
        error = str(fault)
    if error:
        hint = f"mend that, or {again} to write it afresh; add --stop to give it up."
        found = [("", f"the mirror is paused, and no memory was deleted: {error}", hint)]
    return [
        sdk.Finding(problem=_printable(f"{root / path}: {cause}"), hint=_printable(hint))
        for path, cause, hint in found
    ]


def _in(folder: Folder, ledger: Ledger, again: str) -> Iterator[tuple[str, str, str]]:
    """Give path, cause and hint."""
    if lost := sum(entry.presence is Presence.LOST for entry in ledger.entries.values()):
        cause = f"files vanished all at once ({lost}), so their memories were kept."
        yield "", cause, f"{again} to write them again; `memorax forget` hides a memory."
    if ledger.waiting:
        cause = f"it is full at {MAX_FILES:,} files; memories without one: {len(ledger.waiting)}."
        yield "", cause, "forget some, or leave it: search still finds them."
    for path in folder.kept_copies():
        cause = "this version was kept, because its memory was changed or forgotten meanwhile."
        yield path, cause, "take from it what you need, then delete it."
    names = set(map(wikilinks.name_of, folder.listing))
    for file in folder.notes():
        if file.refusal:
            yield file.path, f"not taken in: {file.refusal}", file.refusal.hint
        elif file.place in ledger.troubles:
            yield file.path, *_TROUBLES[ledger.troubles[file.place]]
        for _, target in wikilinks.links_in(file.page):
            if wikilinks.leaves_the_folder(target):
                yield file.path, _LEAVES[0].format(target), _LEAVES[1]
            elif wikilinks.name_of(target) not in names and not _ATTACHMENT.search(target):
                yield file.path, _DEAD[0].format(target), _DEAD[1]
    yield from _in_index(folder)


def _in_index(folder: Folder) -> Iterator[tuple[str, str, str]]:
    try:
        text = decoded(folder.read(INDEX))[0]
    except sdk.Refusal as refusal:
        yield INDEX, f"not kept up to date: {refusal}", refusal.hint
        return
    for target in dict.fromkeys(index.targets_in(text)):
        if not target or _URL.match(target):
            continue
        path = os.path.realpath(folder.root / target.replace("\0", ""))
        if wikilinks.leaves_the_folder(target) or not Path(path).is_relative_to(folder.root):
            yield INDEX, _LEAVES[0].format(target), _LEAVES[1]
        elif not os.path.exists(path):
            yield INDEX, _DEAD[0].format(target), _DEAD[1]


def _printable(text: str) -> str:
    """A file's name may hold escapes, line breaks and bytes that are no text."""
    return sdk.plain(text.encode(errors="replace").decode()).replace("\n", " ")
