"""What is read from a Python file."""

import pickle
import random

import pytest

from memorax_code.facts import FileFacts
from memorax_code.parser import extract, language_of
from memorax_code.parser.chains import expression_chain, type_chain

SOURCE = b"""\
from . import base as b
LIMIT = 3
lower = 4

@register
class Shop(b.Base):
    async def open(self, hour: int,
                   late=False) -> "Door":
        def _check():
            return hour
        self.door = Door()
        if hour and late:
            for _ in range(3):
                pass
"""


def test_symbols_have_their_kind_and_lines():
    symbols = extract("shop.py", SOURCE).symbols

    assert [(s.qualified_name, s.kind, s.line, s.end_line) for s in symbols] == [
        ("LIMIT", "constant", 2, 2),
        ("Shop", "class", 6, 14),
        ("Shop.open", "method", 7, 14),
        ("Shop.open._check", "function", 9, 10),
    ]


def test_a_symbol_describes_its_definition():
    _, shop, method, check = extract("shop.py", SOURCE).symbols

    assert method.signature == 'async def open(self, hour: int, late=False) -> "Door"'
    assert (shop.complexity, method.complexity, check.complexity) == (0, 4, 1)
    assert (shop.is_decorated, method.is_decorated) == (True, False)
    assert (method.is_exported, check.is_exported) == (True, False)


def test_facts_survive_storage_and_a_process_pool():
    facts = extract("shop.py", SOURCE)

    assert FileFacts.loads(facts.dumps()) == facts
    assert pickle.loads(pickle.dumps(facts)) == facts


def test_the_suffix_decides_the_language():
    assert [language_of(path) for path in ("a/b.py", "b.pyi", "py", "b.pyc")] == [
        "python",
        "python",
        None,
        None,
    ]


def test_a_syntax_error_leaves_the_rest_readable():
    facts = extract("a.py", b"def good(): pass\n\nx = = 1\n\ndef also(): pass\n")

    assert facts.has_errors
    assert [symbol.name for symbol in facts.symbols] == ["good", "also"]


def test_source_in_another_encoding_is_read():
    facts = extract("a.py", "# caf\xe9\ndef order(drink='th\xe9'): pass\n".encode("latin-1"))

    assert [(symbol.name, symbol.line) for symbol in facts.symbols] == [("order", 2)]


def test_damaged_source_gives_facts_that_can_be_stored():
    chance = random.Random(0)
    for _ in range(100):
        damaged = bytearray(SOURCE[: chance.randrange(1, len(SOURCE))])
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)

        facts = extract("a.py", bytes(damaged))

        assert FileFacts.loads(facts.dumps()) == facts


@pytest.mark.parametrize(
    ("expression", "chain"),
    [
        ("a.b", "a.b"),
        ("await a.b(c(1), ')')\n  .d", "a.b.().d"),
        ("new Shop<T>(1)", "Shop.()"),
        ("&a::Shop{x: 1}", "a.Shop.()"),
        ("a->b()?.c", "a.b.().c"),
        ("'a secret'", "!"),
        ("a[0]", "a.[]"),
        ("a() or b()", "?"),
        ("(a).b(c)", "a.b.()"),
    ],
)
def test_an_expression_is_reduced_to_names(expression, chain):
    assert expression_chain(expression.encode()) == chain


@pytest.mark.parametrize(
    ("written", "chain"),
    [("None | 'a.B'", "a.B"), ("&'x mut Box<a::B<T>>", "a.B"), ("B[]", "!"), ("auto", "")],
)
def test_a_type_is_reduced_to_its_name(written, chain):
    assert type_chain(written.encode(), frozenset({"Box"})) == chain
