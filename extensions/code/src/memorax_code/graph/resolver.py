"""Resolve a name, or a chain of names, to what it stands for.

A resolver holds for one state of the project.
"""

from __future__ import annotations

import enum
import functools
import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar, TypeVarTuple, cast

import attrs

from memorax_code.facts import (
    ALIAS,
    CALLABLE_KINDS,
    CALLED,
    CONTEXT,
    ELEMENT,
    INLINE,
    LITERAL,
    REST,
    RESULT,
    SLOT,
    TAKES,
    TYPE_KINDS,
    UNKNOWN,
    Import,
    Variable,
)
from memorax_code.graph.project import Project
from memorax_code.graph.scopes import File, Place
from memorax_code.languages.language import Language


@attrs.frozen(cache_hash=True)
class Instance:
    type: Place
    is_super: bool = False


@attrs.frozen(cache_hash=True)
class Module:
    name: str
    importer: File


@attrs.frozen(cache_hash=True)
class Collection:
    element: Value


@attrs.frozen(cache_hash=True)
class Function:
    """A function that has no definition in the project, but takes or gives what has."""

    parameters: tuple[Value, ...]
    result: Value


class Opaque(enum.Enum):
    FOREIGN = "comes from outside the project"
    UNCLEAR = "could be anything"


Value = Place | Instance | Module | Collection | Function | Opaque
FOREIGN, UNCLEAR = Opaque.FOREIGN, Opaque.UNCLEAR

_DEEPEST = 40
_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


def _remembered(
    in_a_cycle: object,
) -> Callable[
    [Callable[[Resolver, *_Arguments], _Result]], Callable[[Resolver, *_Arguments], _Result]
]:
    """Cache a method, and end the recursion that circular imports, bases and values cause."""

    def decorate(
        method: Callable[[Resolver, *_Arguments], _Result],
    ) -> Callable[[Resolver, *_Arguments], _Result]:
        @functools.wraps(method)
        def remembering(self: Resolver, /, *arguments: *_Arguments) -> _Result:
            key, known = (method, arguments), self.known
            if key not in known:
                if self.depth > _DEEPEST:
                    return cast("_Result", in_a_cycle)
                known[key] = in_a_cycle
                self.depth += 1
                known[key] = method(self, *arguments)
                self.depth -= 1
            return cast("_Result", known[key])

        return remembering

    return decorate


def _clearest(values: Iterable[Value | None]) -> Value:
    """The first value that is in the project. Failing that, foreign only if all are."""
    seen = set()
    for value in values:
        if value is not None and not isinstance(value, Opaque):
            return value
        seen.add(value)
    return FOREIGN if seen == {FOREIGN} else UNCLEAR


class Resolver:
    def __init__(self, project: Project, *, stops_at_constants: bool = False) -> None:
        self._stops_at_constants = stops_at_constants
        """Whether a constant's name stands for its definition, and not for its value."""
        self._project = project
        self.known: dict[Hashable, object] = {}
        self.depth = 0

    # Expressions

    def evaluate(self, chain: str, place: Place, offset: int) -> Value:
        if chain == LITERAL:
            return FOREIGN
        if chain in (UNKNOWN, ""):
            return UNCLEAR
        head, *steps = chain.split(".")
        language = place.file.language
        if head.startswith(CONTEXT):
            context = place.file.facts.contexts.get(head)
            value = self._variable(place.file, context) if context else UNCLEAR
        else:
            value = UNCLEAR if head in (UNKNOWN, LITERAL) else self.lookup(head, place, offset)
        receiver: Value = UNCLEAR
        for number, step in enumerate(steps):
            if isinstance(value, Opaque):
                # What a foreign collection holds, or a foreign function passes, may be anything.
                if head.startswith((CONTEXT, SLOT)) or any(
                    each == ELEMENT or each.startswith(SLOT) or each in language.element_methods
                    for each in steps[number:]
                ):
                    return UNCLEAR
                # What a foreign function returns may well be the project's, as with `copy(x)`.
                return UNCLEAR if CALLED in steps and len(steps) <= 2 else value
            if step == ELEMENT:
                value = self._element(self.as_receiver(value, receiver))
            elif step.startswith(SLOT):
                value = self._parameter(value, step)
            elif step == CALLED and head.startswith(CONTEXT):
                value = self._result(self._signature(value) or UNCLEAR, receiver)
            elif step == CALLED or (step == language.new_method and self._is_type(value)):
                value = self._result(value, receiver)
            else:
                receiver = self.as_receiver(value, receiver)
                found = self.member(receiver, step)
                value = found or (receiver if step in language.wrappers else UNCLEAR)
                if isinstance(receiver, Collection):
                    value = _collection_method(receiver, step, language)
        return self.as_receiver(value, receiver) if self._is_property(value) else value

    def as_receiver(self, value: Value, receiver: Value = UNCLEAR) -> Value:
        """A method whose members are used is a property, or was called without brackets."""
        if isinstance(value, Place) and value.kind in CALLABLE_KINDS:
            return self._result(value, receiver)
        return value

    def _is_property(self, value: Value) -> bool:
        return isinstance(value, Place) and value.kind == "method" and value.symbol.is_decorated

    def _is_type(self, value: Value | None) -> bool:
        return isinstance(value, Place) and value.kind in TYPE_KINDS

    def _result(self, callee: Value, receiver: Value) -> Value:
        if isinstance(callee, Instance):
            signature = self._signature(callee)
            # Without one, this is `cls()` or `super()`.
            return self._result(signature, receiver) if signature else callee
        if not isinstance(callee, Place):
            return callee.result if isinstance(callee, Function) else UNCLEAR
        if callee.kind in TYPE_KINDS:
            return Instance(callee)
        result = self._returned(callee)
        # An inherited method that returns its own type most often returns the subtype.
        actual = receiver.type if isinstance(receiver, Instance) else receiver
        if (
            isinstance(result, Instance)
            and isinstance(actual, Place)
            and result.type == self.enclosing_type(callee)
            and result.type in self.lineage(actual)
        ):
            return Instance(actual)
        return result

    @_remembered(UNCLEAR)
    def _returned(self, function: Place) -> Value:
        file, number = function
        for offset, chain in file.return_types.get(number, ()):
            return self._instance(chain, function, offset)
        for variable in file.variables_in(number, RESULT):
            if (value := self._variable(file, variable)) is not UNCLEAR:
                return value
        return _clearest(
            self.evaluate(chain, function, offset)
            for offset, chain in file.return_values.get(number, ())
        )

    def _slot(self, place: Place, name: str) -> Value | None:
        variables = place.file.variables_in(place.number, name)
        return _clearest(self._variable(place.file, v) for v in variables) if variables else None

    @_remembered(None)
    def _signature(self, value: Value) -> Place | Function | None:
        """What declares the parameters and the result of something that can be called."""
        if isinstance(value, Function):
            return value
        if isinstance(value, Place):
            if value.kind not in TYPE_KINDS:
                return value
            names = (*value.file.language.constructors, value.symbol.name)
            found = (self.member(value, name) for name in names)
            return next((each for each in found if isinstance(each, Place)), None)
        if not isinstance(value, Instance):
            return None
        for owner in self.lineage(value.type):
            file, number = owner
            if alias := self._slot(owner, ALIAS):
                return self._signature(alias)
            if not owner.kind and file.variables_in(number, RESULT):
                return owner
            if file.variables_in(number, f"{SLOT}0"):
                return Function(tuple(self._slots(owner)), UNCLEAR)
            # In Java, a lambda implements the one method of an interface.
            if owner.kind == "interface" and file.language.implicit_self:
                methods = file.children(number)
                if len(methods) == 1:
                    return methods[0]
        return None

    def _slots(self, function: Place) -> Iterator[Value]:
        position = 0
        while value := self._slot(function, f"{SLOT}{position}"):
            yield value
            position += 1

    def _parameter(self, callee: Value, slot: str) -> Value:
        signature = self._signature(callee)
        if isinstance(signature, Function):
            position = int(slot.removeprefix(SLOT))
            return next(iter(signature.parameters[position:]), UNCLEAR)
        if not signature:
            return UNCLEAR
        return self._slot(signature, slot) or self._element(self._slot(signature, REST))

    def _element(self, value: Value | None) -> Value:
        return value.element if isinstance(value, Collection) else UNCLEAR

    def _instance(self, type_chain: str, place: Place, offset: int) -> Value:
        if type_chain == "Self" and (own := self.enclosing_type(place)):
            return Instance(own)
        if type_chain.startswith(INLINE):
            return Instance(place.file.place_at(int(type_chain.removeprefix(INLINE))))
        if type_chain.startswith(TAKES):
            types = type_chain.removeprefix(TAKES).split(",")
            return Function(tuple(self._instance(each, place, offset) for each in types), UNCLEAR)
        if type_chain.endswith(f".{ELEMENT}"):
            return Collection(self._instance(type_chain.rpartition(".")[0], place, offset))
        if found := self._type(type_chain, place):
            alias = self._slot(found, ALIAS)
            return alias if isinstance(alias, Collection | Function) else Instance(found)
        # A type parameter is a variable of the type that constrains it.
        for each in place.outwards():
            for variable in each.file.variables_in(each.number, type_chain):
                if variable[2] != type_chain:
                    return self._variable(each.file, variable)
        value = self.evaluate(type_chain, place, offset)
        return value if value is FOREIGN or isinstance(value, Instance) else UNCLEAR

    @_remembered(None)
    def _type(self, chain: str, place: Place) -> Place | None:
        # The second try is from outside any function, where no parameter hides the type.
        outer = next(each for each in place.outwards() if each.kind not in CALLABLE_KINDS)
        for each in dict.fromkeys((place, outer)):
            value = self.evaluate(chain, each, each.scope.end)
            if isinstance(value, Place) and value.kind in TYPE_KINDS:
                return value
        return None

    # Names

    def lookup(self, name: str, place: Place, offset: int) -> Value:
        file = place.file
        language = file.language
        is_super = name in language.super_names
        if (is_super or name in language.self_names) and (own := self.enclosing_type(place)):
            return Instance(own, is_super)
        in_function = False
        for each in place.outwards():
            found, kind = None, each.kind
            if kind in TYPE_KINDS or each.scope.owner:
                if not in_function or kind in CALLABLE_KINDS:
                    found = self._bound(each, name, offset)
                if not found and language.implicit_self and (own := self.enclosing_type(each)):
                    found = self.member(own, name)
            else:
                # An outer scope has run to its end by the time that an inner function is called.
                found = self._bound(each, name, each.scope.end if in_function else offset)
            if found:
                return self._type_for_constructor(found, name)
            in_function = in_function or kind in CALLABLE_KINDS
        return self._unbound(file, name, place.symbol.qualified_name if language.open_types else "")

    def _type_for_constructor(self, value: Value, name: str) -> Value:
        """Inside a type, its name means the type even if a constructor has that name too."""
        if isinstance(value, Place) and value.kind == "method":
            owner = self.enclosing_type(value)
            if owner and owner.symbol.name == name:
                return owner
        return value

    def _bound(self, place: Place, name: str, offset: int) -> Value | None:
        file, number = place
        defined = file.defined_in(number, name)
        if defined and (defined[0].kind != "constant" or self._stops_at_constants):
            return defined[0]
        if imports := file.imports.get((number, name)):
            return _clearest(self.imported(file, each) for each in imports)
        if variables := file.variables_in(number, name):
            earlier = [each for each in variables if each[0] < offset]
            if earlier or (number and place.kind not in TYPE_KINDS):
                return _clearest(self._variable(file, each) for each in reversed(earlier))
        if defined:
            return UNCLEAR
        if file.language.explicit_exports:
            return None
        for each in file.imports.get((number, "*"), ()):
            if found := self._exported(Module(each.module, file), name):
                return found
        return None

    @_remembered(UNCLEAR)
    def _variable(self, file: File, variable: Variable) -> Value:
        offset, _, declared, value = variable
        place = file.place_at(offset)
        if declared:
            return self._instance(declared, place, offset)
        return self.evaluate(value, place, offset)

    @_remembered(UNCLEAR)
    def imported(self, file: File, imported: Import) -> Value:
        module = Module(imported.module, file)
        return (self.member(module, imported.name) or UNCLEAR) if imported.name else module

    @_remembered(UNCLEAR)
    def _unbound(self, file: File, name: str, inside: str) -> Value:
        """A name that the file neither defines nor imports."""
        if visible := self.visible(file, name):
            return max(visible, key=lambda each: _shared_start(each.symbol.qualified_name, inside))
        if not file.language.modules_need_import and self._project.locate(name, file):
            return Module(name, file)
        return FOREIGN

    @_remembered(())
    def visible(self, file: File, name: str) -> list[Place]:
        """The top-level definitions that need no import, nearest first."""
        visibility, folder = file.language.visibility, posixpath.dirname(file.path)
        if visibility == "file":
            return []
        found = [
            each
            for each in self.named(name, file.language.family)
            if not each.scope.owner
            and all(outer.kind in ("", "namespace", "module") for outer in each.parent.outwards())
            and each.symbol.kind != "method"
            and (visibility == "project" or posixpath.dirname(each.file.path) == folder)
        ]
        return sorted(found, key=lambda each: -_shared_start(each.file.path, file.path))

    @_remembered(())
    def named(self, name: str, family: str) -> list[Place]:
        return [each for each in self._project.named(name) if each.file.language.family == family]

    def spellings(self, name: str) -> set[str]:
        return self._project.spellings(name)

    # Members

    @_remembered(None)
    def member(self, value: Value, name: str) -> Value | None:
        match value:
            case Opaque():
                return value
            case Collection() | Function():
                return FOREIGN
            case Module():
                return self._module_member(value, name)
            case Instance():
                owners = self.lineage(value.type)[value.is_super :]
            case _:
                owners = self.lineage(value)
        found = None
        for owner in owners:
            # A base may know the type of a field that a subclass sets to something unclear.
            if (own := self.own_member(owner, name)) and own is not UNCLEAR:
                return own
            found = found or own
        if not found and owners and (alias := self._slot(owners[0], ALIAS)):
            # A union stands for its first member.
            return self.member(alias, name) if isinstance(alias, Instance) else None
        return found

    def _module_member(self, module: Module, name: str) -> Value | None:
        found = self._exported(module, name)
        if found and found is not UNCLEAR:
            return found
        importer = module.importer
        if submodule := importer.language.submodule:
            child = submodule(module.name, name)
            if self._project.locate(child, importer):
                return Module(child, importer)
        return found if self._project.locate(module.name, importer) else FOREIGN

    @_remembered(None)
    def _exported(self, module: Module, name: str) -> Value | None:
        for file in self._project.locate(module.name, module.importer):
            if found := self._top_level(file, name):
                return found
        return None

    @_remembered(None)
    def _top_level(self, file: File, name: str) -> Value | None:
        top = Place(file, 0)
        found = self._bound(top, file.facts.exports.get(name, name), top.scope.end)
        if found or not file.language.explicit_exports or name == "default":
            return found
        for other in self.passed_on(file):
            defined = other.defined_in(0, name)
            if name in other.facts.exports or any(each.symbol.is_exported for each in defined):
                return self._top_level(other, name)
        return None

    @_remembered(())
    def passed_on(self, file: File) -> list[File]:
        """The files whose exports a file passes on by wildcards, at any remove and in any cycle."""
        found, seen = [file], {file}
        for each in found:
            for wildcard in each.imports.get((0, "*"), ()):
                new = [f for f in self._project.locate(wildcard.module, each) if f not in seen]
                found += new
                seen.update(new)
        return found[1:]

    @_remembered("")
    def dead_end(self, module: str, importer: File) -> str:
        """This module or one that it passes on, if it should be in the project and is not found."""
        if self._project.is_unresolved(module, importer):
            return module
        for located in self._project.locate(module, importer):
            for file in (located, *self.passed_on(located)):
                for each in file.imports.get((0, "*"), ()):
                    if self._project.is_unresolved(each.module, file):
                        return each.module
        return ""

    @_remembered(None)
    def own_member(self, owner: Place, name: str) -> Value | None:
        if defined := self.defined_members(owner, name):
            return defined[0]
        values: list[Value] = []
        for part in self._parts(owner):
            file = part.file
            if bound := self._bound(part, name, part.scope.end):
                values.append(bound)
            values += [
                self._variable(file, field)
                for field in file.fields.get(name, ())
                if self.enclosing_type(file.place_at(field[0])) == part
            ]
        return _clearest(values) if values else None

    def defined_members(self, owner: Place, name: str) -> list[Place]:
        inside = [
            each for part in self._parts(owner) for each in part.file.defined_in(part.number, name)
        ]
        outside = self._outside_members(name, owner.file.language.family).get(owner.symbol.name, ())
        return [
            *(each for each in inside if each.kind != "constant"),
            *(each for each in outside if self.enclosing_type(each) in self._parts(owner)),
        ]

    @_remembered({})
    def _outside_members(self, name: str, family: str) -> dict[str, list[Place]]:
        """The definitions that are written outside their type, by that type's name."""
        found: dict[str, list[Place]] = {}
        for each in self._project.written_outside(name):
            owner = each.scope.owner or each.parent.scope.owner
            if owner and each.file.language.family == family:
                found.setdefault(owner.rpartition(".")[2], []).append(each)
        return found

    # Types

    @_remembered(())
    def _parts(self, owner: Place) -> list[Place]:
        language, symbol = owner.file.language, owner.symbol
        if not language.open_types and symbol.kind != "namespace":
            return [owner]
        return [owner] + [
            each
            for each in self.named(symbol.name, language.family)
            if each != owner and each.symbol.qualified_name == symbol.qualified_name
        ]

    @_remembered(None)
    def enclosing_type(self, place: Place) -> Place | None:
        for each in place.outwards():
            if each.kind in TYPE_KINDS:
                return each
            if owner := each.scope.owner:
                value = self.evaluate(owner, each.parent, each.scope.start)
                return value if isinstance(value, Place) else None
        return None

    @_remembered(())
    def bases(self, owner: Place) -> list[Place]:
        found = (
            self._base(chain, block)
            for block in (*self._parts(owner), *self._extensions(owner))
            for _, chain in block.file.bases.get(block.number, ())
        )
        return list(dict.fromkeys(base for base in found if base and base != owner))

    @_remembered(False)
    def has_foreign_base(self, owner: Place) -> bool:
        return any(
            self.evaluate(chain, each.parent, offset) is FOREIGN
            for each in self.lineage(owner)
            for offset, chain in each.file.bases.get(each.number, ())
        )

    def _base(self, chain: str, block: Place) -> Place | None:
        file = block.file
        # In `class Form(Form)`, the base is the one that was imported.
        if chain == block.symbol.name and (found := file.imports.get((block.scope.parent, chain))):
            value = self.imported(file, found[0])
            return value if isinstance(value, Place) else None
        # A class may mix in a module that it defines itself.
        inner = (each for each in file.defined_in(block.number, chain) if each.kind == "module")
        return self._type(chain, block.parent) or next(inner, None)

    def _extensions(self, owner: Place) -> Iterator[Place]:
        for file in self._project.extending(owner.symbol.name):
            for number in file.bases:
                block = Place(file, number)
                if block.scope.owner and self.enclosing_type(block) == owner:
                    yield block

    @_remembered(())
    def lineage(self, owner: Place) -> list[Place]:
        """A type and its ancestors, in the order in which members are looked for."""
        inherited = [each for base in self.bases(owner) for each in self.lineage(base)]
        # A shared ancestor comes after all the types that derive from it.
        last_first = dict.fromkeys(each for each in reversed(inherited) if each != owner)
        return [owner, *reversed(last_first)]

    @_remembered(())
    def subtypes(self, owner: Place) -> list[Place]:
        names = self._project.spellings(owner.symbol.name)
        candidates = dict.fromkeys(
            self.enclosing_type(file.place_at(offset))
            for file in self._project.deriving(names)
            for offset, chain in file.facts.bases
            if chain.rpartition(".")[2] in names
        )
        return [each for each in candidates if each and owner in self.bases(each)]


def _collection_method(collection: Collection, name: str, language: Language) -> Value:
    result: Value = collection if name in language.subset_methods else UNCLEAR
    result = collection.element if name in language.element_methods else result
    visitor = Function((collection.element,), UNCLEAR)
    return Function((visitor,) if name in language.visiting_methods else (), result)


def _shared_start(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one, other]))
