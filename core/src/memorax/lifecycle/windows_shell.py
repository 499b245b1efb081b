"""One command line for Git Bash, cmd and PowerShell: on Windows, a client may use any of them."""

import ctypes
import ntpath
import re
import sys
from collections.abc import Callable, Iterable

_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z0-9_./:~-]+")
_LONGEST_PATH = 32768


def _short_name(folder: str) -> str:
    if sys.platform == "win32":
        name = ctypes.create_unicode_buffer(_LONGEST_PATH)
        if ctypes.windll.kernel32.GetShortPathNameW(folder, name, _LONGEST_PATH):
            return name.value
    return folder


def command_line(argv: Iterable[str], shorten: Callable[[str], str] = _short_name) -> str:
    """The three agree on no quoting, so a folder that would need it goes by its 8.3 name.

    On a volume without such names it gets double quotes, which only PowerShell refuses.
    """
    words = []
    for word in argv:
        folder, name = ntpath.split(word)  # the name stays, since it marks the hook as ours
        spellings = (word, ntpath.join(shorten(folder), name) if folder else word)
        spelled = [each.replace("\\", "/") for each in spellings]
        quoted = '"' + re.sub(r"([$`])", r"\\\1", spelled[0]) + '"'
        words.append(next(filter(_NEEDS_NO_QUOTES.fullmatch, spelled), quoted))
    return " ".join(words)
