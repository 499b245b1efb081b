"""What the user has marked, or described by pattern, as not to be stored."""

import re
from collections.abc import Sequence

_TAG = re.compile(r"(?i)<(/?)private\s{0,9}>")
_PLACEHOLDER = re.compile(r"(\[REDACTED:[A-Z_]+\])")


def without_private(text: str) -> str:
    """Take out what is inside `<private>` tags. An unclosed one reaches to the end."""
    kept, depth, position = [], 0, 0
    for tag in _TAG.finditer(text):
        if not depth and tag[1]:
            continue
        if not depth:
            kept.append(text[position : tag.start()])
        depth += -1 if tag[1] else 1
        position = tag.end()
    return ("".join(kept) + ("" if depth else text[position:])).strip() if kept else text


def redact_patterns(text: str, patterns: Sequence[str]) -> str:
    for pattern in patterns:
        parts = _PLACEHOLDER.split(text)
        parts[::2] = [
            re.sub(pattern, lambda m: m[0] and "[REDACTED:CUSTOM]", p) for p in parts[::2]
        ]
        text = "".join(parts)
    return text
