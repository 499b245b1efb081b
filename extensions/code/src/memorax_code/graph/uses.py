"""Find the uses of a symbol that are not calls, and the places where its name cannot be bound.

Names outnumber calls many times over, so they are not stored. The few files that hold a name are
parsed again when it is asked for, and each occurrence is resolved like a call.
"""

import enum
import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memorax_code.facts import CALLABLE_KINDS, CALLED, Symbol
from memorax_code.graph.calls import Calls
from memorax_code.graph.project import Project
from memorax_code.graph.resolver import FOREIGN, UNCLEAR, Instance, Resolver, Value
from memorax_code.graph.scopes import File, Place
from memorax_code.parser.occurrences import Occurrence, Role, occurrences

_STRUCTURAL = (".ts", ".tsx", ".mts", ".cts", ".py")


class Binding(enum.Enum):
    SURE = "it is this symbol"
    GUESS = "it is likely this symbol"
    IMPORT = "it is imported or exported here"
    UNBOUND = "it could be this symbol"
    UNRESOLVED = "it comes from a module that was not found"


class Use(NamedTuple):
    user: Symbol
    line: int
    binding: Binding
    module: str = ""
    """The module that was not found."""


class Uses:
    def __init__(self, project: Project, resolver: Resolver, calls: Calls) -> None:
        self._project, self._values, self._calls = project, resolver, calls
        self._names = Resolver(project, stops_at_constants=True)
        self._found: dict[tuple[Place, bool], list[Use]] = {}
        self._naming = functools.cache(project.naming)
        self._stand_ins: dict[tuple[Place, Place], bool] = {}

    def of(self, target: Place, source: Callable[[str], bytes], *, near: bool) -> list[Use]:
        if (target, near) not in self._found:
            self._found[target, near] = [
                use
                for name, file in self._candidates(target, near)
                for each in self._occurrences(file, name, source)
                if (use := self._judge(target, file, name, each, source))
            ]
        return self._found[target, near]

    def _candidates(self, target: Place, near: bool) -> Iterator[tuple[str, File]]:
        own, family = target.symbol.name, target.file.language.family
        # Nothing outside a function can name what is defined in it, members aside.
        is_local = target.parent.kind in CALLABLE_KINDS
        if near if target.kind == "method" else is_local:
            yield own, target.file
            return
        for name in sorted(self._project.spellings(own) - {"default"} | {own}):
            for file in self._project.naming(name):
                if file.language.family == family and (name == own or file.may_import(name)):
                    yield name, file

    def _occurrences(
        self, file: File, name: str, source: Callable[[str], bytes]
    ) -> list[Occurrence]:
        if name not in file.occurrences:
            calls = file.calls(name)
            found = [Occurrence(offset, line, Role.CALL, chain) for offset, line, chain, _ in calls]
            if file.mentions(name):
                text = source(file.path)
                if len(text) + 1 != file.facts.scopes[0].end:
                    return found  # It was saved a moment ago, and the next question will see that.
                found += occurrences(file.path, text, name, {call[0] for call in calls})
            file.occurrences[name] = found
        return file.occurrences[name]

    def _judge(
        self,
        target: Place,
        file: File,
        name: str,
        found: Occurrence,
        source: Callable[[str], bytes],
    ) -> Use | None:
        offset, line, role, chain = found
        place = file.place_at(offset)
        if role is not Role.CALL and not chain and _is_definition(place, name, line):
            return None
        value = self._resolve(place, name, found)
        is_own_name = name == target.symbol.name
        if isinstance(value, Place) and _is_same(value, target):
            if role is Role.CALL and target.kind != "constant" and self._is_edge(file, name, line):
                return None
            return Use(place.symbol, line, Binding.IMPORT if role is Role.IMPORT else Binding.SURE)
        if is_own_name and chain and isinstance(value, Place) and value.kind == "method":
            if (target, value) not in self._stand_ins:
                self._stand_ins[target, value] = self._may_stand_in(target, value, source)
            is_open = self._stand_ins[target, value]
            return Use(place.symbol, line, Binding.UNBOUND) if is_open else None
        if not is_own_name or value not in (None, UNCLEAR, FOREIGN):
            return None
        is_open = role in (Role.CALL, Role.VALUE) and bool(chain or value is FOREIGN)
        if is_open and self._is_in_reach(target, file, chain):
            return Use(place.symbol, line, Binding.GUESS)
        if module := self._unresolved(place, chain.partition(".")[0] or name, value):
            return Use(place.symbol, line, Binding.UNRESOLVED, module)
        if value is FOREIGN and chain and self._may_come_back(target, file, chain):
            return Use(place.symbol, line, Binding.UNBOUND)
        if value is FOREIGN or not (chain or role in (Role.TEXT, Role.PART)):
            return None
        if role is Role.CALL and self._is_edge(file, name, line, target.symbol):
            return None
        if target.kind != "method" and not self._may_be_member(target, name):
            return None
        is_likely = role is not Role.TEXT and self._is_likely(target, file, name)
        return Use(place.symbol, line, Binding.GUESS if is_likely else Binding.UNBOUND)

    def _resolve(self, place: Place, name: str, found: Occurrence) -> Value | None:
        if found.role is Role.TEXT:
            return None
        if found.role is Role.IMPORT:
            imports = [each for each in place.file.facts.imports if each.name == name]
            if imports:
                nearest = min(imports, key=lambda each: abs(each.offset - found.offset))
                return self._names.imported(place.file, nearest)
        if not found.receiver:
            return self._names.lookup(name, place, found.offset + 1)
        receiver = self._values.evaluate(found.receiver, place, found.offset)
        receiver = self._values.as_receiver(receiver)
        value = self._names.member(receiver, name)
        if isinstance(receiver, Instance):
            if value is UNCLEAR:
                return receiver  # A field, whatever it holds.
            if value is None and self._calls.may_be_foreign(receiver):
                return FOREIGN
        return value

    def _may_stand_in(self, target: Place, other: Place, source: Callable[[str], bytes]) -> bool:
        """Whether a use of an unrelated type's method may arrive here, by shape or in a union."""
        values = self._values
        own, seen = values.enclosing_type(target), values.enclosing_type(other)
        if target.kind != "method" or not own or not seen or seen in values.lineage(own):
            return False
        if not target.file.path.endswith(_STRUCTURAL):
            return False
        is_shape = seen.kind in ("interface", "type") or any(
            base.endswith("Protocol") for _, base in seen.file.bases.get(seen.number, ())
        )
        if is_shape and own.kind == "class":
            wanted = seen.file.children(seen.number)
            if all(values.member(own, each.symbol.name) for each in wanted):
                return True
        # The resolver takes a union for its first member.
        first, later = re.escape(seen.symbol.name), re.escape(own.symbol.name)
        union = re.compile(
            rf"\b{first}(?:<[^<>]*>)?\s*\|(?:\s*[\w.]+(?:<[^<>]*>)?\s*\|)*\s*{later}\b"
        )
        return any(
            union.search(source(file.path).decode(errors="replace"))
            for file in self._naming(own.symbol.name)
            if file.mentions(seen.symbol.name)
        )

    def _is_in_reach(self, target: Place, file: File, chain: str) -> bool:
        """Whether a name that leads nowhere may get to the target in a way that is not resolved."""
        home = target.file
        if home.language.name == "kotlin":
            if target.scope.owner:
                return not self._values.enclosing_type(target)  # It extends a foreign type.
            # Java sees a file's top-level functions in a class named for the file.
            stem = home.path.rpartition("/")[2].removesuffix(".kt")
            return chain.rpartition(".")[2].lower() == f"{stem}kt".lower()
        if chain or (0, target.symbol.name) in file.imports:
            return False
        if home.language.explicit_exports:
            return not target.parent.number and _is_script(home)
        return home.language.name == "java" and any(
            each.module.endswith(f".{target.parent.symbol.name}")
            and home in self._project.locate(each.module, file)
            for each in file.imports.get((0, "*"), ())
        )

    def _may_come_back(self, target: Place, file: File, chain: str) -> bool:
        """Whether a value that seems foreign may have this method, as `query(A).first()` may."""
        symbol = target.symbol
        if target.kind != "method" or symbol.name in file.language.builtin_methods:
            return False
        owner = self._values.enclosing_type(target)
        if not owner or (file.language.name == "csharp" and "(this " in symbol.signature):
            return bool(owner or target.parent.scope.owner)  # It extends a foreign type.
        head, *steps = chain.split(".")
        is_held = CALLED in steps or file.has_variable(head) or head in file.language.self_names
        is_super = head in file.language.super_names
        return is_held and not is_super and file.mentions(owner.symbol.name)

    def _is_edge(self, file: File, name: str, line: int, callee: Symbol | None = None) -> bool:
        return any(callee in (None, each) for each in self._calls.at_line(file, name, line))

    def _unresolved(self, place: Place, name: str, value: Value | None) -> str:
        """The module that a name comes from, if it should be in the project and was not found."""
        file = place.file
        imports = [
            each
            for outer in place.outwards()
            for each in file.imports.get((outer.number, name), ())
        ]
        if not imports and value is FOREIGN:
            imports = file.imports.get((0, "*"), [])
        imports = imports or [each for each in file.facts.imports if each.name == name]
        for each in imports:
            if module := self._names.dead_end(each.module, file):
                return module
        return ""

    def _may_be_member(self, target: Place, name: str) -> bool:
        """Whether `x.name`, for an unknown `x`, may be something other than a method."""
        namesakes = self._values.named(name, target.file.language.family)
        return (
            target.parent.kind not in CALLABLE_KINDS
            and name not in target.file.language.builtin_methods
            and all(each.kind != "method" for each in namesakes)
        )

    def _is_likely(self, target: Place, file: File, name: str) -> bool:
        """Whether a file knows the method's type, or the method is the only one of its name."""
        owner = self._values.enclosing_type(target)
        if target.kind != "method" or not owner or name in file.language.builtin_methods:
            return False
        is_known = file is target.file or file.mentions(owner.symbol.name)
        is_only = self._calls.guess(file, name) == target and not file.has_variable(name)
        return is_known or is_only


def _is_script(file: File) -> bool:
    """Whether a JavaScript file is no module, so that what it defines is global."""
    return not (file.facts.imports or file.mentions("export") or file.mentions("exports"))


def _is_same(one: Place, other: Place) -> bool:
    """Overloads count as one."""
    return one.file is other.file and one.symbol.qualified_name == other.symbol.qualified_name


def _is_definition(place: Place, name: str, line: int) -> bool:
    return bool(place.kind) and (place.symbol.name, place.symbol.line) == (name, line)
