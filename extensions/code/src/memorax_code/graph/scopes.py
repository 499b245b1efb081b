"""One file's facts, arranged by scope. Each table is built on first use."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memorax_code import languages
from memorax_code.facts import Call, Expression, FileFacts, Import, Scope, Symbol, Variable
from memorax_code.parser.occurrences import Occurrence


class Place(NamedTuple):
    """A scope of a file. As a value, it is the definition that the scope belongs to."""

    file: File
    number: int

    @property
    def scope(self) -> Scope:
        return self.file.facts.scopes[self.number]

    @property
    def symbol(self) -> Symbol:
        """The innermost symbol that this is, or is in."""
        return self.file.owners[self.number]

    @property
    def kind(self) -> str:
        return self.symbol.kind if self.scope.symbol >= 0 else ""

    @property
    def parent(self) -> Place:
        return Place(self.file, max(self.scope.parent, 0))

    def outwards(self) -> Iterator[Place]:
        file, number = self
        while number >= 0:
            yield Place(file, number)
            number = file.facts.scopes[number].parent


class File:
    def __init__(self, facts: FileFacts) -> None:
        self.facts = facts
        self.path = facts.path
        self.language = languages.by_name()[facts.language]
        self.occurrences: dict[str, list[Occurrence]] = {}
        """Of the names whose uses were asked for."""

    def mentions(self, name: str) -> bool:
        words = self.facts.mentions
        if name not in words:
            return False
        is_in_template = self.language.name == "kotlin" and f"${name} " in f"{words} "
        return is_in_template or f" {name} " in f" {words} "

    def may_import(self, name: str) -> bool:
        """By that name, or with a whole module."""
        return any(each.alias == name or each.name in (name, "") for each in self.facts.imports)

    def has_variable(self, name: str) -> bool:
        return name in self._variables or name in self.fields

    def place_at(self, offset: int) -> Place:
        scopes = self.facts.scopes
        number = bisect_right(self._starts, offset) - 1
        while scopes[number].end <= offset:
            number = scopes[number].parent
        return Place(self, number)

    def calls(self, name: str) -> list[Call]:
        # Where two patterns saw one call, the one with a receiver sorts last and wins.
        return list({call[0]: call for call in sorted(self.facts.calls.get(name, ()))}.values())

    @cached_property
    def _starts(self) -> list[int]:
        return [scope.start for scope in self.facts.scopes]

    @cached_property
    def owners(self) -> list[Symbol]:
        path, facts = self.path, self.facts
        owners = [Symbol(path.rpartition("/")[2], path, "module", path, 1, facts.line_count)]
        for scope in facts.scopes[1:]:
            owners.append(
                facts.symbols[scope.symbol] if scope.symbol >= 0 else owners[scope.parent]
            )
        return owners

    @cached_property
    def definitions(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = {}
        for number, scope in enumerate(self.facts.scopes):
            if scope.symbol >= 0:
                name = self.facts.symbols[scope.symbol].name
                found.setdefault(name, []).append(Place(self, number))
        return found

    def children(self, number: int) -> list[Place]:
        return [
            each for key, found in self._by_parent.items() if key[0] == number for each in found
        ]

    def defined_in(self, number: int, name: str) -> list[Place]:
        return self._by_parent.get((number, name), [])

    @cached_property
    def _by_parent(self) -> dict[tuple[int, str], list[Place]]:
        found: dict[tuple[int, str], list[Place]] = {}
        for name, places in self.definitions.items():
            for place in places:
                if not (scope := place.scope).owner:
                    found.setdefault((scope.parent, name), []).append(place)
        return found

    def variables_in(self, number: int, name: str) -> list[Variable]:
        """In the order in which they are set."""
        if name not in self._variables_by_scope:
            by_scope = self._variables_by_scope[name] = {}
            for variable in sorted(self._variables.get(name, ())):
                place = self.place_at(variable[0])
                # A variable that is also a symbol belongs to the scope around that symbol.
                if (
                    place.kind
                    and place.symbol.name == name
                    and (place.kind == "constant" or place.scope.end == variable[0] + 1)
                ):
                    place = place.parent
                by_scope.setdefault(place.number, []).append(variable)
        return self._variables_by_scope[name].get(number, [])

    @cached_property
    def _variables_by_scope(self) -> dict[str, dict[int, list[Variable]]]:
        return {}

    @cached_property
    def _variables(self) -> dict[str, list[Variable]]:
        return _by_name(self.facts.variables)

    @cached_property
    def fields(self) -> dict[str, list[Variable]]:
        return _by_name(self.facts.fields)

    @cached_property
    def imports(self) -> dict[tuple[int, str], list[Import]]:
        """By scope and the name that they bind, which is "*" for wildcards."""
        found: dict[tuple[int, str], list[Import]] = {}
        for each in sorted(self.facts.imports, key=lambda each: each.name != "default"):
            name, bound = each.alias or each.name, each
            if not name:
                name, module = self.language.import_binds(each.module)
                bound = each._replace(module=module)
            found.setdefault((self.place_at(each.offset).number, name), []).append(bound)
        return found

    @cached_property
    def bases(self) -> dict[int, list[Expression]]:
        return self._by_scope(self.facts.bases)

    @cached_property
    def return_types(self) -> dict[int, list[Expression]]:
        return self._by_scope(self.facts.return_types)

    @cached_property
    def return_values(self) -> dict[int, list[Expression]]:
        return self._by_scope(self.facts.return_values)

    def _by_scope(self, expressions: list[Expression]) -> dict[int, list[Expression]]:
        found: dict[int, list[Expression]] = {}
        for expression in sorted(expressions):
            if expression[1]:
                found.setdefault(self.place_at(expression[0]).number, []).append(expression)
        return found


def _by_name(variables: list[Variable]) -> dict[str, list[Variable]]:
    found: dict[str, list[Variable]] = {}
    for variable in variables:
        found.setdefault(variable[1], []).append(variable)
    return found
