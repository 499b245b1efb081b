from memorax_code.languages.language import Language

LANGUAGES = [
    Language(
        name="markdown",
        suffixes=(".md", ".markdown"),
        grammar="tree_sitter_markdown:language",
        queries=("markdown.scm",),
    )
]
