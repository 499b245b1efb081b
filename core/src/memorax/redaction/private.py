"""What the user has marked, or described by pattern, as not to be stored."""

import re
from collections.abc import Sequence

from memorax.settings.config import compile_pattern

# In backticks of its own, a tag is only being talked about.
_TAG = re.compile(r"(?i)<(?!(?<=`<)/?private>`)(/?)private(?:\s[^<>]{0,200})?>")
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
    for pattern in map(compile_pattern, patterns):
        parts = _PLACEHOLDER.split(text)
        parts[::2] = [pattern.sub(lambda m: m[0] and "[REDACTED:CUSTOM]", p) for p in parts[::2]]
        text = "".join(parts)
    return text
