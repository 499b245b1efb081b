"""Turn the matches of a query into facts. `memorax_code.languages` lists the captures."""

from collections import Counter, defaultdict

from tree_sitter import Node

from memorax_code.facts import Call, Expression, FileFacts, Import, Variable
from memorax_code.languages.language import Language
from memorax_code.parser.chains import expression_chain, type_chain
from memorax_code.parser.definitions import Captures, Definitions

_ONLY_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_$" else ord(" ")
    for byte in range(256)
)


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
            if source.startswith(b"(", arguments):
                return expression_chain(source[start:arguments] + b"()")
        return expression_chain(source[start:end])

    def type_of(node: Node) -> str:
        return type_chain(source[node.start_byte : node.end_byte], language.wrappers)

    def variable(name: Node, types: list[Node] | None, values: list[Node] | None) -> Variable:
        declared = type_of(types[0]) if types else ""
        if values:
            # It takes effect after its value, which may use an earlier variable of that name.
            return values[0].end_byte - 1, text(name), declared, value_of(values[0])
        return name.start_byte, text(name), declared, ""

    def unquoted(nodes: list[Node] | None) -> str:
        return text(nodes[0]).strip("\"'`<>") if nodes else ""

    definitions = Definitions(path, source, language)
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
            for node in nodes:
                variables.append(variable(node, get("variable.type"), get("variable.value")))
        elif nodes := get("field.name"):
            fields += [variable(node, get("field.type"), get("field.value")) for node in nodes]
        elif nodes := get("import.module"):
            name = "*" if "import.all" in captures else unquoted(get("import.name"))
            alias = unquoted(get("import.alias"))
            imports.append(Import(nodes[0].start_byte, unquoted(nodes), name, alias))
        elif nodes := get("return.value"):
            return_values.append((nodes[0].start_byte, value_of(nodes[0])))
        else:
            definitions.add(captures)
            if nodes := get("base"):
                bases += [(node.start_byte, type_of(node)) for node in nodes]
            if nodes := get("return.type"):
                return_types.append((nodes[0].start_byte, type_of(nodes[0])))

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
    )
