"""What a text goes through before it leaves the machine."""

import re
from collections.abc import Iterable
from pathlib import Path

from memorax import sdk


def fit_to_leave(host: sdk.HomeHost, text: str, roots: Iterable[Path]) -> str:
    """Redact by today's patterns, and hide where the project and the user's home are."""
    text = host.clean(text)
    stand_ins = dict.fromkeys(roots, ".") | {Path.home(): "~"}
    for folder in sorted(stand_ins, key=lambda folder: -len(folder.parts)):
        if folder.name:
            spellings = "|".join(map(re.escape, {str(folder), folder.as_posix()}))
            pattern = rf"(?a)(?<![\w.~-])(?:{spellings})(?![\w-]|\.\w)"
            text = re.sub(pattern, stand_ins[folder], text)
    return text
