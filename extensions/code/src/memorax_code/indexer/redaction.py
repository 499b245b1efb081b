"""Remove secrets from a file's facts before they are stored."""

import re
from collections.abc import Callable

from memorax_code.facts import FileFacts, Symbol

_MAY_HOLD_A_VALUE = re.compile(r"""[="'`]""").search
_WORD = re.compile(r"[\w$]+")


def redacted(facts: FileFacts, clean: Callable[[str], str]) -> FileFacts:
    """Clean the signatures and headings."""
    doubtful = [s for s in facts.symbols if s.kind == "section" or _MAY_HOLD_A_VALUE(s.signature)]
    # One call for the file, since nearly all hold nothing.
    text = "\n".join(symbol.signature or symbol.name for symbol in doubtful)
    if not text or clean(text) == text:
        return facts
    cleaned = {symbol: _cleaned(symbol, clean) for symbol in doubtful}
    return facts._replace(symbols=[cleaned.get(symbol, symbol) for symbol in facts.symbols])


def _cleaned(symbol: Symbol, clean: Callable[[str], str]) -> Symbol:
    if symbol.kind == "section":
        symbol = symbol._replace(
            name=clean(symbol.name), qualified_name=clean(symbol.qualified_name)
        )
    return symbol._replace(signature=clean(symbol.signature))


def without_free_words(facts: FileFacts) -> FileFacts:
    """Mentions include every word of strings and comments. Keep those that are names as well."""
    return facts._replace(mentions=" ".join(_names(facts).intersection(facts.mentions.split())))


def with_free_words(facts: FileFacts, source: bytes) -> FileFacts:
    words = set(_WORD.findall(source.decode(errors="replace"))) - _names(facts)
    return facts._replace(mentions=" ".join([facts.mentions, *words]))


def _names(facts: FileFacts) -> set[str]:
    return {*facts.calls, *(symbol.name for symbol in facts.symbols)}
