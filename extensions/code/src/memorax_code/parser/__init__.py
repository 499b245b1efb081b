"""Parse source into facts, with one engine driven by each language's query."""

import functools
import gc
import pkgutil
import re
from importlib import resources

import tree_sitter

from memorax_code import languages
from memorax_code.facts import FileFacts
from memorax_code.languages.language import Language
from memorax_code.parser import trees
from memorax_code.parser.captures import read_matches

__all__ = ["extract", "language_of", "parse"]

_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")


def language_of(path: str) -> str | None:
    language = languages.for_path(path)
    return language.name if language else None


def parse(path: str, source: bytes) -> tree_sitter.Tree:
    return _parse(_language(path), source)[0]


def _parse(language: Language, source: bytes) -> tuple[tree_sitter.Tree, bytes]:
    """The tree, and the text that it was made from."""
    parser = tree_sitter.Parser(_grammar(language))
    if not source.isascii():
        # A query's predicates fail on what is not UTF-8. Such bytes become control characters.
        source = _NOT_UTF8.sub("\x01", source.decode(errors="surrogateescape")).encode()
    tree = parser.parse(source := language.prepare(source))
    if tree.root_node.has_error and (repaired := language.repair(source)) != source:
        other = parser.parse(repaired)
        if trees.broken_bytes(other.root_node) < trees.broken_bytes(tree.root_node):
            return other, repaired
    return tree, source


def extract(path: str, source: bytes) -> FileFacts:
    """The facts of a file that `language_of` knows. Bad source gives what can be read of it."""
    language = _language(path)
    tree, parsed = _parse(language, source)
    root, query = tree.root_node, _query(language)
    # The matches are many short-lived containers without cycles, which would set off full
    # collections again and again.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        if root.has_error:
            matches = trees.recovered(_grammar(language), query, parsed, root)
        else:
            matches = trees.matches(query, root)
        return read_matches(path, source, language, matches, has_errors=root.has_error)
    finally:
        if was_collecting:
            gc.enable()


def _language(path: str) -> Language:
    if language := languages.for_path(path):
        return language
    raise ValueError(f"{path} is not in a language that can be indexed")


@functools.cache
def _grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(pkgutil.resolve_name(language.grammar)())


@functools.cache
def _query(language: Language) -> tree_sitter.Query:
    folder = resources.files(languages)
    text = "\n".join((folder / name).read_text("utf-8") for name in language.queries)
    return tree_sitter.Query(_grammar(language), text)
