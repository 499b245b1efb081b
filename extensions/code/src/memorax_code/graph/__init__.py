"""The graph of symbols, calls, imports and inheritance.

Changes are cheap, because references are resolved on demand.
"""

from collections.abc import Callable

from memorax_code.facts import TYPE_KINDS, FileFacts, Import, Symbol
from memorax_code.graph.calls import Calls, Edge
from memorax_code.graph.project import Project
from memorax_code.graph.resolver import Resolver
from memorax_code.graph.scopes import Place
from memorax_code.graph.settings import Settings
from memorax_code.graph.uses import Binding, Use, Uses

__all__ = ["Binding", "Edge", "Graph", "Settings", "Use"]


class Graph:
    """Not safe for use by several threads at once: even a question fills caches."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self._project = Project(self.settings)
        self._files = self._project.files
        self._forget_answers()

    def put(self, facts: FileFacts) -> None:
        self._project.put(facts)
        self._forget_answers()

    def remove(self, path: str) -> None:
        self._project.remove(path)
        self._forget_answers()

    def refresh_settings(self) -> bool:
        """Resolve imports anew if the build settings have changed, and say whether they have."""
        if changed := self.settings.have_changed():
            self._project.forget_settings()
            self._forget_answers()
        return changed

    def _forget_answers(self) -> None:
        self._resolver = Resolver(self._project)
        self._calls = Calls(self._resolver)
        self._uses = Uses(self._project, self._resolver, self._calls)
        self._importers: dict[str, list[str]] | None = None
        self._mentions: dict[str, set[str]] = {}

    def facts(self, path: str) -> FileFacts:
        return self._files[path].facts

    def files(self) -> list[str]:
        return sorted(self._files)

    def symbols(self) -> list[Symbol]:
        return [symbol for path in self.files() for symbol in self._files[path].facts.symbols]

    def in_file(self, path: str) -> list[Symbol]:
        return list(self._files[path].facts.symbols) if path in self._files else []

    def named(self, name: str) -> list[Symbol]:
        return [place.symbol for place in self._project.named(name)]

    def at(self, path: str, line: int) -> Symbol | None:
        """The innermost symbol that holds a line."""
        symbols = reversed(self.in_file(path))
        return next((each for each in symbols if each.line <= line <= each.end_line), None)

    def callers(self, symbol: Symbol) -> list[Edge]:
        """Calling a type counts as a call of the type and of its constructor."""
        if not (place := self._place(symbol)):
            return []
        found = {
            edge
            for name in self._called_as(place)
            for file in self._project.calling(name)
            for edge in self._calls.edges(file, name)
            if edge.callee == symbol
        }
        return sorted(found, key=lambda edge: (edge.caller.path, edge.line, edge))

    def uses(
        self, symbol: Symbol, source: Callable[[str], bytes], *, near: bool = False
    ) -> list[Use]:
        """Where a symbol is or may be used, other than by its `callers`. `source` reads a file.

        `near` keeps the search for a method to its own file, since many files hold a common name.
        """
        place = self._place(symbol)
        return self._uses.of(place, source, near=near) if place else []

    def partly_parsed(self, symbol: Symbol) -> list[str]:
        """The files with syntax errors that hold a symbol's name."""
        family = self._files[symbol.path].language.family
        files = self._project.naming(symbol.name)
        return [f.path for f in files if f.facts.has_errors and f.language.family == family]

    def _called_as(self, place: Place) -> set[str]:
        language, name = place.file.language, place.symbol.name
        names = {name}
        owner = self._resolver.enclosing_type(place)
        if owner and (place.kind in TYPE_KINDS or name in language.constructors):
            names.add(language.new_method)
            if owner != place:
                names |= {each.symbol.name for each in self._heirs(owner, name)}
        return {spelling for each in names for spelling in self._project.spellings(each)}

    def callees(self, symbol: Symbol) -> list[Edge]:
        if not (file := self._files.get(symbol.path)):
            return []
        found = [
            edge
            for name, calls in file.facts.calls.items()
            if any(symbol.line <= call[1] <= symbol.end_line for call in calls)
            for edge in self._calls.edges(file, name)
            if edge.caller == symbol
        ]
        return sorted(found, key=lambda edge: edge.line)

    def edges(self) -> list[Edge]:
        return [
            edge
            for _, file in sorted(self._files.items())
            for name in file.facts.calls
            if self._project.may_define(name) or name == file.language.new_method
            for edge in self._calls.edges(file, name)
        ]

    def bases(self, symbol: Symbol) -> list[Symbol]:
        """The direct bases that are in the project."""
        place = self._place(symbol)
        return [each.symbol for each in self._resolver.bases(place)] if place else []

    def subclasses(self, symbol: Symbol) -> list[Symbol]:
        """The direct subclasses."""
        place = self._place(symbol)
        return [each.symbol for each in self._resolver.subtypes(place)] if place else []

    def may_override_foreign(self, symbol: Symbol) -> bool:
        """Whether it is a method of a type with a base from outside the project."""
        place = self._place(symbol) if symbol.kind == "method" else None
        owner = place and self._resolver.enclosing_type(place)
        return bool(owner and self._resolver.has_foreign_base(owner))

    def overrides(self, symbol: Symbol) -> list[Symbol]:
        """The methods of ancestors that this method overrides, nearest first."""
        return [
            each.symbol
            for owner in self._owner(symbol)
            for ancestor in self._resolver.lineage(owner)[1:]
            for each in self._resolver.defined_members(ancestor, symbol.name)
        ]

    def imports(self, path: str) -> list[str]:
        if not (file := self._files.get(path)):
            return []
        modules = {each.module for each in file.facts.imports}
        if submodule := file.language.submodule:
            modules |= {
                submodule(each.module, each.name) for each in file.facts.imports if each.name
            }
        found = {each.path for module in modules for each in self._project.locate(module, file)}
        return sorted(found - {path})

    def whole_imports(self, importer: str, path: str) -> list[Import]:
        """The imports of a file that pick no name from it, also through files that pass it on."""
        file = self._files[importer]
        picking = {each.offset for each in file.facts.imports if each.name}
        return [
            each
            for each in file.facts.imports
            if each.offset not in picking
            and any(
                self._files[path] in (found, *self._resolver.passed_on(found))
                for found in self._project.locate(each.module, file)
            )
        ]

    def importers(self, path: str) -> list[str]:
        if self._importers is None:
            self._importers = {}
            for importer in self.files():
                for imported in self.imports(importer):
                    self._importers.setdefault(imported, []).append(importer)
        return list(self._importers.get(path, ()))

    def is_mentioned(self, symbol: Symbol) -> bool:
        """Whether it may be used in a way that `callers` does not show.

        That is so if its name occurs other than in a definition or a call, even in a string or a
        comment, or in a call that could lead anywhere.
        """
        if not (own := self._files.get(symbol.path)):
            return False
        family, name = own.language.family, symbol.name
        if family not in self._mentions:
            self._mentions[family] = {
                word
                for file in self._files.values()
                if file.language.family == family
                for word in file.facts.mentions.split()
            }
        return name in self._mentions[family] or any(
            self._calls.has_unclear(file, name) for file in self._project.calling(name)
        )

    def _place(self, symbol: Symbol) -> Place | None:
        file = self._files.get(symbol.path)
        places = file.definitions.get(symbol.name, ()) if file else ()
        return next((place for place in places if place.symbol == symbol), None)

    def _owner(self, symbol: Symbol) -> list[Place]:
        place = self._place(symbol) if symbol.kind == "method" else None
        owner = place and self._resolver.enclosing_type(place)
        return [owner] if owner else []

    def _heirs(self, owner: Place, name: str) -> set[Place]:
        """A type, and the descendants that may inherit a member from it."""
        found = {owner}
        waiting = [owner]
        while waiting:
            for each in self._resolver.subtypes(waiting.pop()):
                if each not in found and not self._resolver.defined_members(each, name):
                    found.add(each)
                    waiting.append(each)
        return found
