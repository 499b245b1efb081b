"""Markdown, whose symbols are its sections, nested by level.

The text under an underlined heading may count to the section before it.
"""

from memorax_code.languages.language import Language

LANGUAGES = [
    Language(
        name="markdown",
        suffixes=(".md", ".markdown"),
        grammar="tree_sitter_markdown:language",
        queries=("markdown.scm",),
    )
]
