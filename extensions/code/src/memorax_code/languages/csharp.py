"""The C# language.

Understood: partial classes, properties with code as methods, `using` of a namespace named after its
folder.

Not resolved: reading a property as a call; `using static` and aliases; `new()` without a type; `:
base(…)`. An extension method is a guess.
"""

import re

from memorax_code.languages.language import Files, Language, words

_PUBLIC = re.compile(r"\b(public|protected)\b")


def _locate(module: str, importer: str, files: Files) -> list[str]:
    """By custom, the namespace `A.B.C` is the folder `A/B/C`, `A.B/C` or `A.B.C`."""
    parts = module.split(".")
    tails = ("/".join([".".join(parts[:end]), *parts[end:]]) for end in range(1, len(parts) + 1))
    folders = (folder for tail in tails for folder in files.folders_ending(tail))
    return [path for folder in folders for path in files.in_folder(folder) if path.endswith(".cs")]


LANGUAGES = [
    Language(
        name="csharp",
        suffixes=(".cs",),
        grammar="tree_sitter_c_sharp:language",
        queries=("csharp.scm",),
        locate=_locate,
        visibility="project",
        self_names=frozenset({"this"}),
        super_names=frozenset({"base"}),
        implicit_self=True,
        open_types=True,
        wrappers=words("Nullable Task ValueTask ConfigureAwait"),
        function_types=words("Action Func Predicate"),
        builtin_methods=words(
            """Add AddRange Any Append Clear Close CompareTo Contains ContainsKey CopyTo Count
            Dispose Equals First Flush GetEnumerator GetHashCode GetType GetValue IndexOf Insert
            Invoke MoveNext Read Remove RemoveAt Replace Select SetValue ToArray ToList ToString
            TryGetValue Where Write"""
        ),
        is_exported=lambda name, signature: bool(_PUBLIC.search(signature)),
    )
]
