"""A Markdown file with front matter, in which one key can change while all else stays as typed."""

import re
from collections.abc import Mapping
from typing import Self

import attrs
import yaml

from memorax import sdk

MAX_CHARACTERS = 32_000
_MAX_DEPTH = 8
_BOM = "\ufeff"
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\n|\Z)", re.M)
_KEY = re.compile(r"([^\s#:-][^:\n]*):")
_BARE = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][\w-]*|\d{4}-\d\d-\d\d")
# Needs no escapes between double quotes, so the slow YAML library is spared.
_SIMPLE = r"[ !#-\[\]-~]*"
_SIMPLE_TEXT, _SIMPLY_QUOTED = re.compile(_SIMPLE), re.compile(f'"{_SIMPLE}"')
# Engramory's front matter is not YAML: these may hold ": " and " #" without quotes.
_PROSE_KEYS = ("name", "title", "description")


@attrs.frozen
class _Piece:
    """A key with all of its lines or, without a key, a comment or a blank line."""

    key: str
    source: str
    value: object = None


@attrs.frozen(kw_only=True)
class Markdown:
    body: str = ""
    pieces: tuple[_Piece, ...] = ()
    bom: str = ""
    newline: str = "\n"

    @classmethod
    def parse(cls, content: bytes) -> Self:
        text, bom, newline = decoded(content)
        if not (opening := _OPENING.match(text)):
            return cls(body=text, bom=bom, newline=newline)
        if not (closing := _CLOSING.search(text, opening.end())):
            raise sdk.Refusal("its front matter does not end.", "close it with a line of ---.")
        if closing.start() > MAX_CHARACTERS:
            raise sdk.Refusal(
                f"its front matter is over {MAX_CHARACTERS:,} characters.", "shorten it."
            )
        first_line = opening[0].count("\n") + 1
        pieces = _pieces(text[opening.end() : closing.start()], first_line)
        return cls(body=text[closing.end() :], pieces=pieces, bom=bom, newline=newline)

    @property
    def fields(self) -> dict[str, object]:
        fields = {piece.key: piece.value for piece in self.pieces if piece.key}
        # Claude Code nests an Engramory note's keys.
        nested = fields.get("metadata")
        return nested | fields if isinstance(nested, dict) else fields

    def line(self, key: str) -> str:
        value = self.fields.get(key)
        return " ".join(value.split()) if isinstance(value, str) else ""

    def setting(self, fields: Mapping[str, object]) -> Self:
        """An empty value removes its key."""
        pieces, present = list(self.pieces), self.fields
        for key, value in fields.items():
            if (value or None) != (present.get(key) or None):
                at = next((n for n, piece in enumerate(pieces) if piece.key == key), len(pieces))
                source = f"{key}: {_spelled(value)}\n"
                pieces[at : at + 1] = [_Piece(key, source, value)] if value else []
        return attrs.evolve(self, pieces=tuple(pieces))

    def encode(self) -> bytes:
        front = "".join(piece.source for piece in self.pieces)
        return encoded(f"---\n{front}---\n{self.body}", self.bom, self.newline)


def decoded(content: bytes) -> tuple[str, str, str]:
    """Give the text with line feeds, then the byte order mark and the line ending that it had."""
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        raise sdk.Refusal("it is not UTF-8 text.", "save it as UTF-8.") from error
    if "\0" in text:
        raise sdk.Refusal("it holds NUL bytes, so it is not UTF-8 text.", "save it as UTF-8.")
    newline = "\r\n" if "\r\n" in text else "\n"
    return with_line_feeds(text.lstrip(_BOM)), _BOM * text.startswith(_BOM), newline


def encoded(text: str, bom: str, newline: str) -> bytes:
    return (bom + text.replace("\n", newline)).encode(errors="replace")


def with_line_feeds(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _pieces(front: str, first_line: int) -> tuple[_Piece, ...]:
    groups: list[tuple[int, str, list[str]]] = []
    aside: list[str] = []
    for number, line in enumerate(re.findall(r".*\n", front), first_line):
        if not line.strip() or line.startswith("#"):
            aside.append(line)
        elif key := _KEY.match(line):
            groups += [(number, "", aside), (number, key[1].strip(" \t\"'").lower(), [line])]
            aside = []
        elif groups and line[0] in " \t-]}":
            groups[-1][2].extend([*aside, line])
            aside = []
        else:
            raise _broken(number, "is not `key: value`")
    pieces, keys = [], set()
    for number, name, lines in [*groups, (0, "", aside)]:
        if name and name in keys:
            raise _broken(number, "repeats a key")
        keys.add(name)
        source = "".join(lines)
        pieces.append(_Piece(name, source, _value(name, source, number) if name else None))
    return tuple(pieces)


def _value(key: str, source: str, number: int) -> object:
    typed = source.partition(":")[2].strip()
    is_prose = key in _PROSE_KEYS and "\n" not in typed
    if _BARE.fullmatch(typed) or (is_prose and not typed.startswith(("'", '"'))):
        return typed
    if _SIMPLY_QUOTED.fullmatch(typed):
        return typed[1:-1]
    document = "key: " + source.partition(":")[2].lstrip(" \t")
    try:
        depth = 0
        for event in yaml.parse(document, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if getattr(event, "anchor", None) or getattr(event, "tag", None) or depth > _MAX_DEPTH:
                raise _broken(number, "has a YAML alias, a tag or deep nesting")
        # This loader makes only strings, lists and mappings: `no` and `1.10` stay as typed.
        value = yaml.load(document, yaml.BaseLoader)["key"]
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        if is_prose and len(typed) > 1 and typed[0] == typed[-1]:
            return typed[1:-1]
        raise _broken(number, "is not valid YAML") from error
    return None if typed in ("null", "~") else value


def _spelled(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    if _BARE.fullmatch(text := str(value)):
        return text
    if _SIMPLE_TEXT.fullmatch(text):
        return f'"{text}"'
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=2**30).strip()


def _broken(number: int, cause: str) -> sdk.Refusal:
    return sdk.Refusal(f"line {number}, in its front matter, {cause}.", "mend that line.")
