"""Resolve a call to the definitions that it runs.

A guess is made only if one method has the name, or one that all the others override.
"""

from typing import NamedTuple

from memorax_code.facts import CALLABLE_KINDS, TYPE_KINDS, Call, Symbol
from memorax_code.graph.resolver import UNCLEAR, Instance, Resolver, Value
from memorax_code.graph.scopes import File, Place


class Edge(NamedTuple):
    caller: Symbol
    callee: Symbol
    line: int
    is_guess: bool


class Calls:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._edges: dict[tuple[File, str], list[Edge]] = {}
        self._by_line: dict[tuple[File, str], dict[int, list[Symbol]]] = {}
        self._guesses: dict[tuple[str, str], Place | None] = {}
        self._unclear: set[tuple[File, str]] = set()

    def edges(self, file: File, name: str) -> list[Edge]:
        """Where a file's calls of one name lead."""
        if (file, name) not in self._edges:
            found = (edge for call in file.calls(name) for edge in self._follow(file, name, call))
            self._edges[file, name] = list(dict.fromkeys(found))
        return self._edges[file, name]

    def at_line(self, file: File, name: str, line: int) -> list[Symbol]:
        """What the calls of a name on one line lead to."""
        if (file, name) not in self._by_line:
            by_line = self._by_line[file, name] = {}
            for edge in self.edges(file, name):
                by_line.setdefault(edge.line, []).append(edge.callee)
        return self._by_line[file, name].get(line, [])

    def has_unclear(self, file: File, name: str) -> bool:
        """Whether a file has a call of this name that could lead anywhere."""
        self.edges(file, name)
        return (file, name) in self._unclear

    def _follow(self, file: File, name: str, call: Call) -> list[Edge]:
        offset, line, chain, arity = call
        resolver, place = self._resolver, file.place_at(offset)
        value: Value | None
        if chain:
            receiver = resolver.as_receiver(resolver.evaluate(chain, place, offset))
            value = resolver.member(receiver, name)
            if not value and name == file.language.new_method:
                value = receiver.type if isinstance(receiver, Instance) else receiver
            if not value and isinstance(receiver, Instance) and self.may_be_foreign(receiver):
                return []
            is_guess = False
        else:
            value = resolver.lookup(name, place, offset)
            # With an argument list, no variable hides a method: `Node parent = parent()`.
            if not isinstance(value, Place) and file.language.implicit_self and arity >= 0:
                owner = resolver.enclosing_type(place)
                value = (owner and resolver.member(owner, name)) or value
            is_guess = self._is_one_of_several(file, name, value)
        if value is None or value is UNCLEAR:
            self._unclear.add((file, name))
            value, is_guess = self.guess(file, name) if chain else None, True
        # A call through a variable is left out, since `callers` looks for calls by name.
        if not isinstance(value, Place) or not self._answers_to(value, name, file):
            return []
        is_type = value.kind in TYPE_KINDS
        targets = self._constructors(value, arity) if is_type else self._overloads(value, arity)
        # Arguments have no types here, so of several overloads that take as many, each is a guess.
        is_unsure = is_guess or (arity >= 0 and len(targets) > 1)
        edges = [Edge(place.symbol, target.symbol, line, is_unsure) for target in targets]
        return [Edge(place.symbol, value.symbol, line, is_guess), *edges] if is_type else edges

    def may_be_foreign(self, receiver: Instance) -> bool:
        """Whether a member that was not found is likely that of a base outside the project."""
        return receiver.is_super or self._resolver.has_foreign_base(receiver.type)

    def _answers_to(self, target: Place, name: str, file: File) -> bool:
        if target.kind not in CALLABLE_KINDS and target.kind not in TYPE_KINDS:
            return False
        own = target.symbol.name
        return name in (own, file.language.new_method) or name in self._resolver.spellings(own)

    def _is_one_of_several(self, file: File, name: str, value: Value) -> bool:
        """Whether only nearness chose this among definitions in other files."""
        if not isinstance(value, Place) or value.file is file or file.language.open_types:
            return False
        visible = self._resolver.visible(file, name)
        return value in visible and any(each.file is not value.file for each in visible)

    def _overloads(self, target: Place, arity: int) -> list[Place]:
        resolver, name = self._resolver, target.symbol.name
        if target.kind == "method" and (owner := resolver.enclosing_type(target)):
            found = resolver.defined_members(owner, name)
            if arity >= 0 and all(each.scope.arity not in (arity, -1) for each in found):
                for base in resolver.lineage(owner)[1:]:
                    inherited = resolver.defined_members(base, name)
                    if matching := [each for each in inherited if each.scope.arity == arity]:
                        return matching
        else:
            found = target.file.defined_in(target.scope.parent, name)
        return [each for each in found if each.scope.arity == arity] or found or [target]

    def _constructors(self, owner: Place, arity: int) -> list[Place]:
        for name in (*sorted(owner.file.language.constructors), owner.symbol.name):
            found = self._resolver.member(owner, name)
            if isinstance(found, Place) and found.kind == "method":
                return self._overloads(found, arity)
        return []

    def guess(self, file: File, name: str) -> Place | None:
        """The method of this name, if there is just one, or one that all the others override."""
        language, resolver = file.language, self._resolver
        if name in language.builtin_methods:
            return None
        key = name, language.family
        if key not in self._guesses:
            methods = {
                owner: each
                for each in reversed(resolver.named(*key))
                if each.kind == "method" and (owner := resolver.enclosing_type(each))
            }
            roots = (
                method
                for owner, method in methods.items()
                if methods.keys().isdisjoint(resolver.lineage(owner)[1:])
            )
            first = next(roots, None)
            is_likely = first and not next(roots, None) and not _is_local(first)
            self._guesses[key] = first if is_likely else None
        return self._guesses[key]


def _is_local(definition: Place) -> bool:
    return any(each.kind in CALLABLE_KINDS for each in definition.parent.outwards())
