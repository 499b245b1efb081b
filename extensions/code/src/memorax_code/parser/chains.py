"""Reduce expressions and types to the chains of names that the resolver follows."""

import functools
import re

from memorax_code.facts import CALLED, LITERAL, UNKNOWN

_LONGEST = 2000
_NAME = r"(?:[^\W\d]|[$@#])[\w$@]*+"
_SEPARATOR = r"(?:[?!&]?\.|::|->)"
_PLAIN = re.compile(rf"({_NAME}(?:\.{_NAME})*+)(\(\))?")
_LITERAL = re.compile(r"""[a-zA-Z]{0,2}["'`]|[\d\[{]""")
_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)")
_PREFIX = re.compile(r"(?:(?:await|new|mut)\s+|[&*]|::)+")
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_INNERMOST = re.compile(r"\([^(){}]*\)|\{[^(){}]*\}")
_NOISE = re.compile(r"(?:::)?<[\w\s,.:<>]*>|[?!]$|\.await\b")
_SEPARATORS = re.compile(rf"\s*{_SEPARATOR}\s*")
_CHAIN = re.compile(rf"{_NAME}(?:\.{_NAME}|\s?\0)*")
_TYPE_NAME = re.compile(rf"(?<!&')(?<!<')(?<![\w$@#]){_NAME}(?:(?:\.|::){_NAME})*")
_QUALIFIERS = frozenset(
    {"const", "mut", "dyn", "impl", "struct", "enum", "class", "readonly", "volatile", "None"}
)
_INFERRED = frozenset({"var", "auto", "_", "any", "Any", "dynamic"})


@functools.lru_cache(maxsize=4096)
def expression_chain(source: bytes) -> str:
    """`await a.b(1)->c` gives "a.b.().c"."""
    text = source[:_LONGEST].decode(errors="replace")
    if plain := _PLAIN.fullmatch(text):
        return f"{plain[1]}.{CALLED}" if plain[2] else text
    if _LITERAL.match(text):
        return LITERAL
    if len(source) > _LONGEST or text.endswith("]"):
        return UNKNOWN
    if bracketed := _BRACKETED.match(text):
        text = bracketed[1].strip() + text[bracketed.end() :]
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    text, count = _STRING.sub("", text), 1
    while count:
        text, count = _INNERMOST.subn("\0", text)
    text = _SEPARATORS.sub(".", _NOISE.sub("", text))
    if not _CHAIN.fullmatch(text):
        return UNKNOWN
    return "".join(text.split()).replace("\0", f".{CALLED}")


@functools.lru_cache(maxsize=1024)
def type_chain(source: bytes, wrappers: frozenset[str]) -> str:
    """`&mut Box<a::B<T>>` gives "a.B". A type that is left to inference gives ""."""
    text = source[:_LONGEST].decode(errors="replace")
    if text.endswith("[]") or text.startswith(("[", "&[")):
        return LITERAL
    for name in _TYPE_NAME.findall(text):
        chain: str = name.replace("::", ".")
        last = chain.rpartition(".")[2]
        if last not in wrappers and last not in _QUALIFIERS:
            return "" if last in _INFERRED else chain
    return ""
