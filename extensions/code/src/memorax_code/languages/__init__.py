"""The languages, each a `Language` value and a tree-sitter query.

Every module in this folder that has a `LANGUAGES` list adds those languages.

A query's pattern states one fact: it uses the captures of one entry below. The exceptions are
@base, @return.type, @decorated and @exported, which may also stand in a definition's pattern.
Captures in brackets are optional. Names that start with `_` are free for predicates.

- @definition.KIND @name [@owner @body @parameters]: A symbol and its scope. Patterns that capture
  the same node are merged.
- @extension @owner: A block whose functions are methods of a type defined elsewhere, like Rust's
  `impl`.
- @scope: A nameless scope, like a lambda. Its calls belong to the symbol around it.
- @base: A base class, interface, trait or mixin of the definition or extension around it.
- @return.type: The declared result of the function around it.
- @return.value: An expression that the function around it returns.
- @decorated, @exported: Marks a definition. Capture its node or its name.
- @branch: Adds one to the complexity of the functions around it.
- @call.name [@call.receiver @call.arguments]: A call. `new a.X()` is a call of `X` on `a`.
- @variable.name [@variable.type @variable.value]: A local, parameter or global; directly in a type,
  a field. A Go receiver is a typed variable.
- @field.name [@field.type @field.value]: A field of the enclosing type, set anywhere in it, like
  `self.x = X()`.
- @import.module [@import.alias]: Binds a module to the alias, or as `Language.import_binds` says.
- @import.module @import.name [@import.alias]: Binds one name of a module.
- @import.module @import.all: Makes all of a module's names visible, like `import *` and `#include`.

`parser/captures.py` lists more, for exports and destructuring, and `parser/signatures.py` those for
function types and for lambdas that take their types from the context.

Rules for a query:

- `KIND` is `function`, `method`, `class`, `interface`, `struct`, `enum`, `type`, `module` (one that
  can be mixed in), `namespace`, `constant` or `section`. A function in a type, or with an `@owner`
  (a Go receiver's type, the `A` of `A::f`), becomes a method.
- The signature ends at `@body`, or else at the node's `body` field, or else with the name's line.
- Overloads are told apart by the number of named children of `@parameters` and `@call.arguments`.
- Leave prototypes out, so that calls lead to the definition. Capture abstract methods.
- Whatever a file imports can be imported from it, so a re-export is written as an import.
- Capture whole expressions and types. The engine reduces `await a->b(1)?.c` and `&mut Box<a::B>` to
  chains of names. Quotes and angle brackets around a module are dropped.
- If two patterns capture the same call or variable, the one that says more is used.
"""

import functools
import importlib
import pkgutil
import posixpath

from memorax_code.languages.language import Language


@functools.cache
def by_name() -> dict[str, Language]:
    modules = (
        importlib.import_module(f"{__name__}.{module.name}")
        for module in pkgutil.iter_modules(__path__)
    )
    return {each.name: each for module in modules for each in getattr(module, "LANGUAGES", ())}


@functools.cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: each for each in by_name().values() for suffix in each.suffixes}


def for_path(path: str) -> Language | None:
    return _by_suffix().get(posixpath.splitext(path)[1])
