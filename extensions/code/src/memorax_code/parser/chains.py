"""Reduce expressions and types to the chains of names that the resolver follows."""

import functools
import re

from memorax_code.facts import CALLED, ELEMENT, LITERAL, TAKES, UNKNOWN
from memorax_code.languages.language import Language

LONGEST = 2000
_NAME = r"(?:[^\W\d]|[$@#])[\w$@]*+"
_SEPARATOR = r"(?:[?!&]?\.|::|->)"
_PLAIN = re.compile(rf"({_NAME}(?:\.{_NAME})*+)(\(\))?")
_LITERAL = re.compile(r"""[a-zA-Z]{0,2}["'`]|[\d\[{]""")
_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)")
_PREFIX = re.compile(r"(?:(?:await|new|mut)\s+|[&*]|::)+")
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""")
_INNERMOST = re.compile(r"\([^(){}]*\)|\{[^(){}]*\}")
_NOISE = re.compile(r"(?:::)?<[\w\s,.:<>|&\x01\x00]*>|[?!]$|\.await\b")
_SEPARATORS = re.compile(rf"\s*{_SEPARATOR}\s*")
_CHAIN = re.compile(rf"{_NAME}(?:\.{_NAME}|\s?\0|!?\x01)*")
_INDEX = re.compile(r"(?:\?\.)?\[[^\[\]]*\]")
_CAST = re.compile(r"(?s)(.*?)(?: as unknown| as any)? as ([\w.]+)(?:<.*>)?")
_GENERIC = re.compile(r"(?s)(?:[\w.]+\.)?(\w+)\s*[<(\[](.*)")
_NESTED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\([^()]*\)")
_OPTIONAL = re.compile(r"^readonly\s+|\s*\|\s*(?:undefined|null)\b")
_TYPE_NAME = re.compile(rf"(?<!&')(?<!<')(?<![\w$@#]){_NAME}(?:(?:\.|::){_NAME})*")
_QUALIFIERS = frozenset(
    {"const", "mut", "dyn", "impl", "struct", "enum", "class", "readonly", "volatile", "None"}
)
_INFERRED = frozenset({"var", "auto", "_", "any", "Any", "dynamic", "unknown"})


@functools.lru_cache(maxsize=4096)
def expression_chain(source: bytes) -> str:
    """`await a.b(1)->c` gives "a.b.().c"."""
    text = source[:LONGEST].decode(errors="replace")
    if plain := _PLAIN.fullmatch(text):
        return f"{plain[1]}.{CALLED}" if plain[2] else text
    if _LITERAL.match(text):
        return LITERAL
    if len(source) > LONGEST:
        return UNKNOWN
    if bracketed := _BRACKETED.match(text):
        inner = bracketed[1].strip()
        if cast := _CAST.fullmatch(inner):
            inner = cast[1] if cast[2] in _INFERRED else f"{cast[2]}()"
        text = inner + text[bracketed.end() :]
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    text, count = _STRING.sub("", text), 1
    while count:
        text, count = _INNERMOST.subn("\0", text)
    text = _INDEX.sub("\x01", text)
    text = _SEPARATORS.sub(".", _NOISE.sub("", text))
    if not _CHAIN.fullmatch(text):
        return UNKNOWN
    text = "".join(text.split()).replace("!", "")
    return text.replace("\0", f".{CALLED}").replace("\x01", f".{ELEMENT}")


@functools.lru_cache(maxsize=1024)
def type_chain(source: bytes, wrappers: frozenset[str]) -> str:
    """`&mut Box<a::B<T>>` gives "a.B". A type that is left to inference gives ""."""
    text = source[:LONGEST].decode(errors="replace")
    if text.endswith("[]") or text.startswith(("[", "&[")):
        return LITERAL
    for name in _TYPE_NAME.findall(text):
        chain: str = name.replace("::", ".")
        last = chain.rpartition(".")[2]
        if last not in wrappers and last not in _QUALIFIERS:
            return "" if last in _INFERRED else chain
    return ""


@functools.lru_cache(maxsize=1024)
def declared_chain(source: bytes, language: Language) -> str:
    """Like `type_chain`, but `Set<A>` gives "A.[]" and `Action<A, B>` gives ">A,B"."""
    text, wrappers = source[:LONGEST].decode(errors="replace"), language.wrappers
    chain = type_chain(source, wrappers)
    if (last := chain.rpartition(".")[2]) in language.function_types:
        if generic := _GENERIC.match(text, text.find(last)):
            types = _arguments(generic[2].lstrip("["))
            return TAKES + ",".join(type_chain(each.encode(), wrappers) for each in types)
    elif language.collections:
        text, element = _OPTIONAL.sub("", text), ""
        if text.endswith("[]"):
            element = text[:-2]
        elif last in language.collections and (generic := _GENERIC.match(text, text.find(last))):
            element = _arguments(generic[2])[-1]
        if element and (inner := type_chain(element.strip().encode(), wrappers)) != LITERAL:
            return f"{inner or UNKNOWN}.{ELEMENT}"
    return chain


def _arguments(text: str) -> list[str]:
    """Split what follows an opening bracket, up to its end, without what is nested in it."""
    count = 1
    while count:
        text, count = _NESTED.subn("", text)
    return re.split(r"[>)\]]", text)[0].split(",")
