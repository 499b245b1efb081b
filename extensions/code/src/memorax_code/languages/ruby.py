"""The Ruby language.

Understood: reopened classes, mixins as bases, calls without brackets, types from `X.new`.

Not resolved: `attr_*`, `define_method`, `send`, `super`, operators. `a.b = 1` counts as a call of
`b`. Class and instance methods of one name are not told apart.
"""

import posixpath

from memorax_code.languages.language import Files, Language, words


def _locate(module: str, importer: str, files: Files) -> list[str]:
    name = f"{module.removesuffix('.rb')}.rb"
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    paths = (beside, *files.ending(f"lib/{name}"), name)
    return [path for path in paths if path in files and path != importer][:1]


LANGUAGES = [
    Language(
        name="ruby",
        suffixes=(".rb", ".rake"),
        grammar="tree_sitter_ruby:language",
        queries=("ruby.scm",),
        locate=_locate,
        visibility="project",
        self_names=frozenset({"self"}),
        implicit_self=True,
        open_types=True,
        constructors=frozenset({"initialize"}),
        new_method="new",
        wrappers=words("class dup freeze"),
        builtin_methods=words(
            """call clear close count delete dup each empty? fetch find first flush freeze gets
            has_key? include? inspect join key? keys last length map match merge merge! name new
            path push puts read replace rewind select size split store to_a to_h to_hash to_s update
            values write"""
        ),
    )
]
