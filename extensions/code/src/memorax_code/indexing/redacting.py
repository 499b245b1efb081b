"""Signatures and headings are the source text that facts hold, so they may hold a secret."""

import re
from collections.abc import Callable

from memorax_code.facts import FileFacts, Symbol

_MAY_HOLD_A_VALUE = re.compile(r"""[="'`]""").search


def redacted(facts: FileFacts, clean: Callable[[str], str]) -> FileFacts:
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
