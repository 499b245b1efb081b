"""Escape a repository's text for Markdown pages."""

import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def prose(text: str, limit: int = 200) -> str:
    """Give one line. Square brackets become round, since the format takes them for placeholders."""
    line = " ".join(printable(_LINK.sub(r"\1", text)).split())
    if len(line) > limit:
        line = line[:limit].rsplit(" ", 1)[0] + " …"
    line = re.sub("`+", "`", line).replace("[", "(").replace("]", ")")
    parts = (line.replace("`", "'") if line.count("`") % 2 else line).split("`")
    parts[::2] = [part.replace("<", "&lt;") for part in parts[::2]]
    return re.sub(r"^(?=[#>~])", r"\\", "`".join(parts))


def code(text: str) -> str:
    line = " ".join(printable(text).replace("`", "'").split())
    return f"`{line}`" if line else "-"


def codes(texts: Iterable[str]) -> str:
    return ", ".join(map(code, texts)) or "-"


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Give nothing for no rows."""
    lines = [
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |"
        for row in (heads, ["---"] * len(heads), *rows)
    ]
    return "\n".join(lines) if len(lines) > 2 else ""


def section(title: str, content: str, lead: str = "") -> str:
    """Give nothing for no content."""
    return blocks(f"## {title}", lead, content) if content else ""


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
