"""Parse source into facts, with one engine driven by each language's query."""

import functools
import gc
import pkgutil
from importlib import resources

import tree_sitter

from memorax_code import languages
from memorax_code.facts import FileFacts
from memorax_code.languages.language import Language
from memorax_code.parser.captures import read_matches

__all__ = ["extract", "language_of", "parse"]


def language_of(path: str) -> str | None:
    language = languages.for_path(path)
    return language.name if language else None


def parse(path: str, source: bytes) -> tree_sitter.Tree:
    language = _language(path)
    return tree_sitter.Parser(_grammar(language)).parse(language.prepare(source))


def extract(path: str, source: bytes) -> FileFacts:
    """The facts of a file that `language_of` knows. Bad source gives what can be read of it."""
    language = _language(path)
    root = parse(path, source).root_node
    cursor = tree_sitter.QueryCursor(_query(language))
    # The matches are many short-lived containers without cycles, which would set off full
    # collections again and again.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return read_matches(path, source, language, cursor.matches(root), has_errors=root.has_error)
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
