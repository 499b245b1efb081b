"""The files of a project, with the few tables that are kept up to date on every change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from memorax_code.facts import FileFacts
from memorax_code.graph.files import FileIndex
from memorax_code.graph.scopes import File, Place
from memorax_code.graph.settings import Settings


class Project:
    def __init__(self, settings: Settings) -> None:
        self.files: dict[str, File] = {}
        self._index = FileIndex(settings)
        self._located: dict[tuple[str, str], Sequence[str]] = {}
        self._defining: defaultdict[str, set[str]] = defaultdict(set)
        # These only grow: a stale entry costs a look, and changes no answer.
        self._aliases: defaultdict[str, set[str]] = defaultdict(set)
        self._deriving: defaultdict[str, set[str]] = defaultdict(set)
        self._extending: defaultdict[str, set[str]] = defaultdict(set)
        self._calling: defaultdict[str, set[str]] = defaultdict(set)
        self._alias_names: set[str] = set()
        self._with_owners: set[str] = set()

    def put(self, facts: FileFacts) -> None:
        path = facts.path
        if path in self.files:
            self._forget_names(path)
        else:
            self._index.add(path)
            self._located.clear()
        self.files[path] = File(facts)
        for symbol in facts.symbols:
            self._defining[symbol.name].add(path)
        renamed = [(each.alias, each.name) for each in facts.imports]
        for alias, name in (*renamed, *facts.exports.items()):
            if alias and name and alias != name:
                self._aliases[name].add(alias)
                self._alias_names.add(alias)
        for name in facts.calls:
            self._calling[name].add(path)
        for _, base in facts.bases:
            self._deriving[base.rpartition(".")[2]].add(path)
        for scope in facts.scopes:
            if scope.owner:
                self._extending[scope.owner.rpartition(".")[2]].add(path)
                self._with_owners.add(path)

    def remove(self, path: str) -> None:
        if path in self.files:
            self._forget_names(path)
            del self.files[path]
            self._index.remove(path)
            self._located.clear()

    def forget_settings(self) -> None:
        self._index.forget_settings()
        self._located.clear()

    def _forget_names(self, path: str) -> None:
        for symbol in self.files[path].facts.symbols:
            self._defining[symbol.name].discard(path)

    def named(self, name: str) -> Iterator[Place]:
        for path in sorted(self._defining.get(name, ())):
            yield from self.files[path].definitions[name]

    def spellings(self, name: str) -> set[str]:
        """A name, and all that imports rename it to."""
        names, waiting = {name}, [name]
        while waiting:
            new = self._aliases.get(waiting.pop(), set()) - names
            names |= new
            waiting += new
        return names

    def written_outside(self, name: str) -> Iterator[Place]:
        """The definitions of a name in the files that add to types from outside."""
        for file in self._existing(self._defining.get(name, set()) & self._with_owners):
            yield from file.definitions[name]

    def may_define(self, name: str) -> bool:
        return name in self._defining or name in self._alias_names

    def calling(self, name: str) -> list[File]:
        return self._existing(self._calling.get(name, set()))

    def naming(self, name: str) -> list[File]:
        """The files that hold a name, other than in its definition."""
        paths = {path for path, file in self.files.items() if file.mentions(name)}
        return self._existing(paths | self._calling.get(name, set()))

    def deriving(self, names: set[str]) -> list[File]:
        return self._existing({path for name in names for path in self._deriving.get(name, ())})

    def extending(self, name: str) -> list[File]:
        return self._existing(self._extending.get(name, set()))

    def _existing(self, paths: set[str]) -> list[File]:
        return [self.files[path] for path in sorted(paths) if path in self.files]

    def locate(self, module: str, importer: File) -> list[File]:
        key = module, importer.path
        if key not in self._located:
            self._located[key] = importer.language.locate(module, importer.path, self._index)
        return [self.files[path] for path in self._located[key] if path in self.files]

    def is_unresolved(self, module: str, importer: File) -> bool:
        """Whether a module was not found, and is not known to be outside the project."""
        is_external = importer.language.is_external
        return not self.locate(module, importer) and not is_external(
            module, importer.path, self._index
        )
