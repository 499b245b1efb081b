"""JavaScript and TypeScript, which import each other.

JavaScript. Understood: ESM, CommonJS, re-exports, `index` files, prototypes, objects of functions,
JSX elements as calls.

Not resolved: a default export imported under another name; workspace packages; import aliases other
than `@/` and `~/`. A method of `new F()`, where `F` is a function, is a guess.

TypeScript. Understood: as JavaScript; declared types, parameter properties, namespaces, `a.js` for
`a.ts`.

Not resolved: `paths` in `tsconfig.json`; generic and mapped types. A union stands for its first
member.
"""

import posixpath

import attrs

from memorax_code.languages.language import Files, Language, words

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_ROOT_ALIASES = ("@/", "~/")


def _locate(module: str, importer: str, files: Files) -> list[str]:
    folder = posixpath.dirname(importer)
    if module.startswith("."):
        targets = [posixpath.join(folder, module)]
    elif module.startswith(_ROOT_ALIASES):
        # By custom these stand for the package's root or its `src`: some folder above the importer.
        parts = folder.split("/")
        targets = [
            posixpath.join("", *parts[:depth], source, module[2:])
            for depth in range(len(parts), -1, -1)
            for source in ("src", "")
        ]
    else:
        return []
    paths = (posixpath.normpath(path) for target in targets for path in _spellings(target))
    return [path for path in paths if path in files][:1]


def _spellings(target: str) -> list[str]:
    stem, suffix = posixpath.splitext(target)
    # TypeScript imports `a.ts` as `a.js`.
    stems = (stem if suffix in _SUFFIXES else target, f"{target}/index")
    return [target, *(each + ending for each in stems for ending in _SUFFIXES)]


_JAVASCRIPT = Language(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    grammar="tree_sitter_javascript:language",
    queries=("javascript.scm", "untyped.scm", "jsx.scm"),
    locate=_locate,
    self_names=frozenset({"this"}),
    super_names=frozenset({"super"}),
    constructors=frozenset({"constructor"}),
    wrappers=words("Promise Readonly Partial Required NonNullable Awaited typeof null undefined"),
    builtin_methods=words(
        """add addEventListener apply at bind call catch clear close concat delete emit end entries
        every exec fill filter finally find findIndex flat flatMap forEach get has includes indexOf
        join keys map match next on once pipe pop push reduce replace reverse set shift slice some
        sort splice split startsWith test then toString trim unshift valueOf values write"""
    ),
)
_TYPESCRIPT = attrs.evolve(
    _JAVASCRIPT,
    name="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    grammar="tree_sitter_typescript:language_typescript",
    queries=("javascript.scm", "typescript.scm"),
)
_TSX = attrs.evolve(
    _TYPESCRIPT,
    name="tsx",
    suffixes=(".tsx",),
    grammar="tree_sitter_typescript:language_tsx",
    queries=(*_TYPESCRIPT.queries, "jsx.scm"),
)

LANGUAGES = [_JAVASCRIPT, _TYPESCRIPT, _TSX]
