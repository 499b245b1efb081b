"""The Rust language.

Understood: `use` and `pub use`, `impl` blocks, traits as bases, workspace crates named after their
folders, calls in a macro's arguments.

Not resolved: what macros and derives generate; `#[path]`; methods through `Deref` or a
later generic bound. In a macro's arguments only the last name of a receiver is seen, and `f, (x)`
counts as a call.
"""

import posixpath

from memorax_code.languages.language import Files, Language, words

_ROOTS = ("lib.rs", "main.rs")


def _locate(module: str, importer: str, files: Files) -> list[str]:
    head, *rest = module.split("::")
    own, crate = _folder_of(importer), _crate_of(importer, files)
    if head == "crate":
        starts = [crate]
    elif head == "self":
        starts = [own]
    elif head == "super":
        starts = [posixpath.dirname(own)]
    elif head in ("std", "core", "alloc") or not head.islower():
        return []
    else:
        folders = (own, posixpath.dirname(importer), crate)
        starts = [posixpath.join(folder, head) for folder in folders]
        starts += _libraries(head, importer, files)
    steps = [".." if step == "super" else step for step in rest]
    found = [path for start in starts for path in _files_of(posixpath.join(start, *steps), files)]
    # In an inline module, `super` is the file itself.
    return [*found[:1], importer] if module == "super" else found[:1]


def _folder_of(path: str) -> str:
    """Where the children of a file's module are."""
    folder, name = posixpath.split(path)
    return folder if name in (*_ROOTS, "mod.rs") else path.removesuffix(".rs")


def _files_of(folder: str, files: Files) -> list[str]:
    paths = (f"{posixpath.normpath(folder)}.rs", *_inside(folder, "mod.rs", *_ROOTS))
    return [path for path in paths if path in files]


def _inside(folder: str, *names: str) -> list[str]:
    return [posixpath.normpath(posixpath.join(folder, name)) for name in names]


def _crate_of(path: str, files: Files) -> str:
    folder = posixpath.dirname(path)
    while folder and not any(root in files for root in _inside(folder, *_ROOTS)):
        folder = posixpath.dirname(folder)
    return folder or posixpath.dirname(path)


def _libraries(name: str, importer: str, files: Files) -> list[str]:
    """A workspace's crate by its folder's name, or the library that a test or binary uses."""
    roots = [
        *files.ending(f"{name}/src/lib.rs"),
        *files.ending(f"{name.replace('_', '-')}/src/lib.rs"),
    ]
    for user in ("/tests/", "/examples/", "/benches/", "/src/bin/", "/src/main.rs"):
        package, found, _ = f"/{importer}".rpartition(user)
        if found:
            roots.append(f"{package}/src/lib.rs".lstrip("/"))
    return [posixpath.dirname(root) for root in roots if root in files]


LANGUAGES = [
    Language(
        name="rust",
        suffixes=(".rs",),
        grammar="tree_sitter_rust:language",
        queries=("rust.scm",),
        locate=_locate,
        submodule=lambda module, name: f"{module}::{name}",
        modules_need_import=False,
        self_names=frozenset({"self", "Self"}),
        wrappers=words(
            """Arc Box Mutex Option Pin Rc RefCell Result RwLock as_mut as_ref borrow borrow_mut
            clone expect lock unwrap"""
        ),
        function_types=words("Fn FnMut FnOnce fn"),
        builtin_methods=words(
            """as_bytes as_ref as_str clear clone cmp collect contains default deref eq extend fmt
            from from_str get hash insert into into_iter is_empty iter len map new next parse
            partial_cmp pop push read remove to_string unwrap write"""
        ),
        is_exported=lambda name, signature: signature.startswith("pub "),
    )
]
