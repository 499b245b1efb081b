"""The `Language` value: what the parser and resolver need besides a query."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol, TypeVar

import attrs

_T = TypeVar("_T")


class Settings(Protocol):
    """Any file of the project, for reading build settings. What is missing is empty."""

    def text(self, path: str) -> str: ...

    def subfolders(self, folder: str) -> list[str]: ...


class Files(Protocol):
    """The indexed files, by relative posix path."""

    @property
    def settings(self) -> Settings: ...

    def remembered(self, read: Callable[[str, "Files"], _T], path: str) -> _T:
        """What `read` makes of the settings at a path, kept until any settings change."""

    def __contains__(self, path: str) -> bool: ...

    def ending(self, tail: str) -> list[str]:
        """The files whose last path segments are `tail`."""

    def in_folder(self, folder: str) -> list[str]:
        """The files directly in a folder. The root is ""."""

    def folders_ending(self, tail: str) -> list[str]:
        """The folders that hold files, and whose last path segments are `tail`."""


@attrs.frozen(kw_only=True, eq=False)
class Language:
    name: str
    suffixes: tuple[str, ...]
    grammar: str
    """The function that gives the grammar, as "module:function". It is imported on first use."""
    queries: tuple[str, ...]
    """Files in this folder, which are joined into one query."""
    family: str = attrs.Factory(lambda self: self.name, takes_self=True)
    """Languages of one family can call each other."""
    prepare: Callable[[bytes], bytes] = lambda source: source
    """Blanks what the grammar cannot read, keeping every offset and line."""
    repair: Callable[[bytes], bytes] = lambda source: source
    """Like `prepare`, but tried only after a syntax error, and kept only if it helps."""

    locate: Callable[[str, str, Files], Sequence[str]] = lambda module, importer, files: ()
    """The files that a module, as an import spells it, stands for."""
    is_external: Callable[[str, str, Files], bool] = lambda module, importer, files: (
        not module.startswith((".", "crate::"))
    )
    """Whether a module that was not located is known to be outside the project."""
    explicit_exports: bool = False
    """Whether a wildcard passes on only what a module exports, and not what it imports."""
    import_binds: Callable[[str], tuple[str, str]] = lambda module: ("", module)
    """The name that importing a module without an alias binds, and the module it is bound to."""
    submodule: Callable[[str, str], str] | None = None
    """How a module's child is spelled, where a child can be reached like a member."""
    modules_need_import: bool = True
    """False if an expression may start with the name of a module, as in `crate::a::f()`."""
    visibility: Literal["file", "folder", "project"] = "file"
    """Where a top-level name can be used without an import."""

    self_names: frozenset[str] = frozenset()
    super_names: frozenset[str] = frozenset()
    implicit_self: bool = False
    """Whether methods and fields can be used without a receiver."""
    open_types: bool = False
    """Whether a second definition of a type adds to the first."""
    constructors: frozenset[str] = frozenset()
    """The methods that calling a type runs, besides one that has the type's name."""
    new_method: str = ""
    """The method that every type has for making an instance."""
    wrappers: frozenset[str] = frozenset()
    """Generic types and methods that stand for what they hold, like `Optional` and `unwrap`."""
    inline_types: frozenset[str] = frozenset()
    """The kinds of node that write a type out, and are captured as a scope."""
    function_types: frozenset[str] = frozenset()
    """Library types whose arguments are the types of a function's parameters, like `Action`."""
    collections: frozenset[str] = frozenset()
    """Generic types that hold elements of their last argument. If there are any, `T[]` is one."""
    element_methods: frozenset[str] = frozenset()
    """A collection's methods that give one element."""
    subset_methods: frozenset[str] = frozenset()
    """A collection's methods that give a collection of the same elements."""
    visiting_methods: frozenset[str] = frozenset()
    """A collection's methods that pass each element to a function."""
    builtin_methods: frozenset[str] = frozenset()
    """Method names of the standard library, which are never guessed to be the project's."""
    is_exported: Callable[[str, str], bool] = lambda name, signature: False
    """Whether a definition is public, where `@exported` does not say so."""


def words(text: str) -> frozenset[str]:
    """A set of names, written with spaces between them."""
    return frozenset(text.split())
