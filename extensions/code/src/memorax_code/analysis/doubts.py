"""Say why the known users of a symbol may not be all."""

import re
from collections.abc import Iterable, Iterator, Sequence

from memorax import sdk
from memorax_code.analysis import git
from memorax_code.analysis.roles import is_constructor, is_test
from memorax_code.facts import CALLABLE_KINDS, Symbol
from memorax_code.graph import Binding, Use
from memorax_code.parser.occurrences import Role, occurrences
from memorax_code.questions import Workspace

_NAMED = 3
_WORD = re.compile(r"[\w$]+")
_SCRIPTS = ("javascript", "typescript", "tsx")
_IMPLICIT = re.compile(r"__\w+__|toString|toJSON|valueOf")
_MEMBER_OR_VALUE = re.compile(rb"\s*(?:\??\.|=)")
_COMPONENTS = ("*.vue", "*.svelte", "*.astro", "*.mdx")


def doubts(workspace: Workspace, symbols: Sequence[Symbol]) -> list[str]:
    """One sentence for each kind of doubt."""
    graph = workspace.graph
    symbols = [s for s in symbols if s.kind != "section" and not (is_test(s) or is_constructor(s))]
    uses = [(each.name, use) for each in symbols for use in graph.uses(each, workspace.source)]
    found = []
    if lost := [(name, use) for name, use in uses if use.binding is Binding.UNRESOLVED]:
        where = listed(f"`{use.module}` in {use.user.path}" for _, use in lost)
        found.append(f"{_names(lost)} may come from an import that was not resolved: {where}")
    if unbound := [(name, use) for name, use in uses if use.binding is Binding.UNBOUND]:
        places = dict.fromkeys(f"{use.user.path}:{use.line}" for _, use in unbound)
        count = sdk.counted(len(places), "use")
        found.append(
            f"{count} of some {_names(unbound)} could not be traced, and may lead here: "
            + listed(places)
        )
    if whole := [path for each in symbols for path in _taking_whole(workspace, each)]:
        found.append(f"its module is used as a whole, which may lead here: {listed(whole)}")
    if hooks := [each.name for each in symbols if _is_implicit(each)]:
        found.append(
            f"the language calls {listed(f'`{name}`' for name in hooks)} without naming it"
        )
    if outside := [each.name for each in symbols if _is_called_from_outside(workspace, each)]:
        names = listed(f"`{name}`" for name in outside)
        found.append(f"a framework, a base class or the runtime may call {names}")
    if broken := [path for each in symbols for path in graph.partly_parsed(each)]:
        found.append(f"the name occurs in files that were parsed only in part: {listed(broken)}")
    if unread := _components(workspace, symbols):
        found.append(f"the name occurs in files that are not indexed: {listed(unread)}")
    return found


def listed(items: Iterable[str]) -> str:
    unique = list(dict.fromkeys(items))
    return ", ".join(unique[:_NAMED]) + f" and {len(unique) - _NAMED} more" * (len(unique) > _NAMED)


def _names(uses: list[tuple[str, Use]]) -> str:
    return listed(f"`{name}`" for name, _ in uses)


def _is_implicit(symbol: Symbol) -> bool:
    is_operator = symbol.path.endswith(".kt") and "operator fun " in symbol.signature
    return is_operator or (symbol.kind == "method" and bool(_IMPLICIT.fullmatch(symbol.name)))


def _is_called_from_outside(workspace: Workspace, symbol: Symbol) -> bool:
    """Whether it looks like a handler or a hook, and the project has no call that explains it."""
    graph = workspace.graph
    is_main = symbol.name in ("main", "Main")
    is_hook = symbol.is_decorated or is_main or graph.may_override_foreign(symbol)
    return is_hook and symbol.kind in CALLABLE_KINDS and not graph.callers(symbol)


def _taking_whole(workspace: Workspace, symbol: Symbol) -> Iterator[str]:
    """The files that may use an export without its name, as `lazy(() => import(…))` does."""
    graph = workspace.graph
    facts = graph.facts(symbol.path)
    is_exported = symbol.is_exported or symbol.name in facts.exports.values()
    if facts.language not in _SCRIPTS or not is_exported or symbol.qualified_name != symbol.name:
        return
    importers = graph.importers(symbol.path)
    direct = set(importers)
    for path in importers:
        if any(each.name == "*" for each in graph.facts(path).imports):
            importers += [each for each in graph.importers(path) if each not in importers]
        for each in graph.whole_imports(path, symbol.path):
            source = workspace.source(path)
            if each.alias:
                uses = occurrences(path, source, each.alias, ())
                ends = (
                    use.offset + len(each.alias.encode())
                    for use in uses
                    if use.role is Role.VALUE and not use.receiver
                )
                if any(not _MEMBER_OR_VALUE.match(source, end) for end in ends):
                    yield path
            elif path in direct and facts.exports.get("default") == symbol.name:
                yield path


def _components(workspace: Workspace, symbols: Sequence[Symbol]) -> list[str]:
    """The files that can import JavaScript, are not read, and hold one of these names."""
    names = {s.name for s in symbols if workspace.graph.facts(s.path).language in _SCRIPTS}
    if not names:
        return []
    search = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *_COMPONENTS)
    return [
        path
        for path in git.fields(git.output_or_nothing(workspace.root, *search))
        if not names.isdisjoint(_WORD.findall(workspace.source(path).decode(errors="replace")))
    ]
