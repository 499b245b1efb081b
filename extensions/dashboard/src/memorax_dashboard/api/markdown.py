"""Markdown as a flat list of tokens, from which a page makes elements. Never as HTML."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

_MOST_CHARACTERS = 60_000
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
# With "reference", a line such as `[error]: timeout` would vanish.
_PARSER = MarkdownIt("js-default").disable(["reference", "entity", "lheading"])

Part = str | dict[str, str]
"""A text, `{"open": tag}` with its `href` or `start`, or `{"close": tag}`."""


def tokens(text: str) -> list[Part]:
    """A text too long to parse in good time is shown as it is."""
    if len(text) > _MOST_CHARACTERS:
        return _element("pre", text)
    return [part for token in _PARSER.parse(text) for part in _parts(token)]


def plain(text: str) -> str:
    """Give the words alone, a block to a line. Code within a line keeps its backquotes."""
    return "".join(_words(_PARSER.parse(text))).strip()


def _element(tag: str, text: str) -> list[Part]:
    return [{"open": tag}, text, {"close": tag}]


def _is_part_of_a_name(token: Token) -> bool:
    """In talk about code, `__init__.py` is far more common than emphasis by underscores."""
    return token.tag in ("em", "strong") and token.markup.startswith("_")


def _parts(token: Token) -> Iterator[Part]:
    if token.hidden:
        return
    if token.children is not None:  # a line, or an image, of which only the description stays
        for child in token.children:
            yield from _parts(child)
    elif _is_part_of_a_name(token):
        yield token.markup
    elif token.nesting > 0:
        yield {"open": token.tag, **_attributes(token)}
    elif token.nesting < 0:
        yield {"close": token.tag}
    elif token.tag:
        tag = "pre" if token.block and token.tag == "code" else token.tag
        yield from _element(tag, token.content.removesuffix("\n"))
    else:
        yield token.content


def _attributes(token: Token) -> dict[str, str]:
    if _WEB_ADDRESS.match(address := str(token.attrs.get("href", ""))):
        return {"href": address}
    return {"start": str(token.attrs["start"])} if "start" in token.attrs else {}


def _words(parsed: list[Token]) -> Iterator[str]:
    for token in parsed:
        if token.children is not None:
            yield from _words(token.children)
        elif token.type == "code_inline":
            yield f"`{token.content}`"
        else:
            yield token.markup if _is_part_of_a_name(token) else token.content
        if token.type in ("inline", "softbreak", "hardbreak"):
            yield "\n"
