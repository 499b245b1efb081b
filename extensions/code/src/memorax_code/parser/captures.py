"""Turn the matches of a query into facts. `memorax_code.languages` lists the captures.

`signatures.py` adds those for function types, and these may be used too:

- @export.name [@export.alias]: An entry of an export list.
- @import.default: With @import.alias, binds the module's default export.
- @variable.key, @variable.element: The variable holds that part of @variable.value, or of the
  parameter @variable.parameter.
- @scope.unnamed: A function that is a @scope unless its body is a definition's @body.
"""

from collections import Counter, defaultdict

from tree_sitter import Node

from memorax_code.facts import (
    ELEMENT,
    INLINE,
    UNKNOWN,
    Call,
    Expression,
    FileFacts,
    Import,
    Variable,
)
from memorax_code.languages.language import Language
from memorax_code.parser.chains import LONGEST, declared_chain, expression_chain, type_chain
from memorax_code.parser.definitions import Captures, Definitions
from memorax_code.parser.signatures import CAPTURES, Signatures

_ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_$" else ord(" ")
    for byte in range(256)
)
_AROUND_A_TYPE = frozenset({"type_annotation", "parenthesized_type", "union_type"})


def read_matches(
    path: str,
    source: bytes,
    language: Language,
    matches: list[tuple[int, Captures]],
    *,
    has_errors: bool,
) -> FileFacts:
    def text(node: Node) -> str:
        return source[node.start_byte : node.end_byte].decode(errors="replace")

    def value_of(node: Node) -> str:
        start, end = node.byte_range
        if source.endswith(b")", start, end) and (count := node.child_count):
            # Without its arguments, a call is short and most likely in the cache.
            arguments = node.child(count - 1).start_byte
            if source.startswith(b"(", arguments) and arguments - start < LONGEST:
                return expression_chain(source[start:arguments] + b"()")
        return expression_chain(source[start : min(end, start + LONGEST + 1)])

    def type_of(node: Node) -> str:
        if language.inline_types:
            first = node
            while first.type in _AROUND_A_TYPE and (inner := first.named_child(0)):
                node, first = inner if first.type == "type_annotation" else node, inner
            if first.type in language.inline_types:
                return f"{INLINE}{first.start_byte}"
        return declared_chain(source[node.start_byte : node.end_byte], language)

    def part(name: Node, captures: Captures) -> Variable:
        step = text(captures["variable.key"][0]) if "variable.key" in captures else ELEMENT
        if "variable.value" in captures:
            whole = value_of(captures["variable.value"][0])
        else:
            whole = signatures.slots.get(captures["variable.parameter"][0].start_byte, UNKNOWN)
        return name.start_byte, text(name), "", f"{whole}.{step}"

    def variable(name: Node, types: list[Node] | None, values: list[Node] | None) -> Variable:
        declared = type_of(types[0]) if types else ""
        if values:
            # It takes effect after its value, which may use an earlier variable of that name.
            return values[0].end_byte - 1, text(name), declared, value_of(values[0])
        return name.start_byte, text(name), declared, ""

    def unquoted(nodes: list[Node] | None) -> str:
        return text(nodes[0]).strip("\"'`<>") if nodes else ""

    definitions = Definitions(path, source, language)
    signatures = Signatures(text, value_of, type_of)
    parts: list[Captures] = []
    exports: dict[str, str] = {}
    calls_by_bytes: defaultdict[bytes, list[Call]] = defaultdict(list)
    imports: list[Import] = []
    variables: list[Variable] = []
    fields: list[Variable] = []
    bases: list[Expression] = []
    return_types: list[Expression] = []
    return_values: list[Expression] = []

    for _, captures in matches:
        # Most matches are calls, so this branch spells out what the others leave to functions.
        if "call.name" in captures:
            node, receiver, arity = captures["call.name"][0], "", -1
            if "call.receiver" in captures:
                receiver = value_of(captures["call.receiver"][0])
            if "call.arguments" in captures:
                arity = captures["call.arguments"][0].named_child_count
            start, end = node.byte_range
            call = start, node.start_point[0] + 1, receiver, arity
            calls_by_bytes[source[start:end]].append(call)
            continue
        get = captures.get
        if nodes := get("variable.name"):
            if "variable.key" in captures or "variable.element" in captures:
                parts.append(captures)
                continue
            for node in nodes:
                variables.append(variable(node, get("variable.type"), get("variable.value")))
        elif nodes := get("field.name"):
            fields += [variable(node, get("field.type"), get("field.value")) for node in nodes]
        elif nodes := get("import.module"):
            name = "*" if "import.all" in captures else unquoted(get("import.name"))
            name = "default" if "import.default" in captures else name
            alias = unquoted(get("import.alias"))
            imports.append(Import(nodes[0].start_byte, unquoted(nodes), name, alias))
        elif nodes := get("return.value"):
            return_values.append((nodes[0].start_byte, value_of(nodes[0])))
        elif nodes := get("export.name"):
            exports[unquoted(get("export.alias") or nodes)] = unquoted(nodes)
        elif not CAPTURES.isdisjoint(captures):
            signatures.add(captures)
        else:
            definitions.add(captures)
            if nodes := get("base"):
                bases += [
                    (node.start_byte, type_chain(node.text or b"", language.wrappers))
                    for node in nodes
                ]
            if nodes := get("return.type"):
                return_types.append((nodes[0].start_byte, type_of(nodes[0])))

    variables += [*signatures.variables, *(part(each["variable.name"][0], each) for each in parts)]
    symbols, scopes = definitions.nest()
    calls = {name.decode(errors="replace"): sites for name, sites in calls_by_bytes.items()}
    words = Counter(source.translate(_ONLY_WORDS).decode(errors="replace").split())
    for symbol in symbols:
        words[symbol.name] -= 1
    for name, sites in calls.items():
        words[name] -= len(sites)
    return FileFacts(
        path=path,
        language=language.name,
        has_errors=has_errors,
        line_count=source.count(b"\n") + 1,
        symbols=symbols,
        scopes=scopes,
        imports=imports,
        calls=calls,
        variables=variables,
        fields=fields,
        bases=bases,
        return_types=return_types,
        return_values=return_values,
        mentions=" ".join([word for word, count in words.items() if count > 0]),
        exports=exports,
        contexts=signatures.contexts(),
    )
