"""Record what functions take and give, and the type that its context expects of a literal.

Parameters and results become variables of the function's scope, under the names in
`memorax_code.facts`. A pattern uses the captures of one entry:

- @signature @signature.parameters [@signature.result]: A function, or the type of one. It is
  @lambda in place of @signature if its context may give it types. A @lambda without
  @signature.parameters has the one parameter `it`.
- @alias: The type that the definition around it stands for, or can be called as.
- @expected, a lambda or something that may hold one, with what gives it its type:
  @expected.type; @expected.like, an expression; @expected.outer, the node around it, with
  @expected.key or @expected.element if it is a part of that; or @expected.callee and
  @expected.arguments, with @expected.receiver if the callee has no node of its own.
  @expected.result stands alone, for what a function returns.
"""

from collections.abc import Callable

from tree_sitter import Node

from memorax_code.facts import ALIAS, CALLED, CONTEXT, ELEMENT, REST, RESULT, SLOT, Variable
from memorax_code.parser.definitions import Captures

CAPTURES = frozenset({"signature", "lambda", "alias", "expected", "expected.result"})
_KOTLIN_LISTS = ("function_value_parameters", "function_type_parameters", "lambda_parameters")


class Signatures:
    def __init__(
        self,
        text: Callable[[Node], str],
        value_of: Callable[[Node], str],
        type_of: Callable[[Node], str],
    ) -> None:
        self._text, self._value_of, self._type_of = text, value_of, type_of
        self.variables: list[Variable] = []
        self.slots: dict[int, str] = {}
        """The variable of each parameter, by where the parameter starts."""
        self._lambdas: list[str] = []
        self._contexts: dict[str, Variable] = {}
        self._positions: dict[int, dict[int, int]] = {}

    def add(self, captures: Captures) -> None:
        found = {name: nodes[0] for name, nodes in captures.items()}
        if node := found.get("alias"):
            self.variables.append((node.start_byte - 1, ALIAS, self._type_of(node), ""))
        elif node := found.get("expected.result"):
            self._expect(node, "", RESULT)
        elif node := found.get("expected"):
            declared = found.get("expected.type")
            self._expect(node, self._type_of(declared) if declared else "", self._source(found))
        else:
            self._add_function(found)

    def contexts(self) -> dict[str, Variable]:
        """Only those that lead to a lambda."""
        needed: dict[str, Variable] = {}
        for key in self._lambdas:
            outer = key
            while outer in self._contexts and outer not in needed:
                needed[outer] = self._contexts[outer]
                outer = needed[outer][3].partition(".")[0]
        return needed

    def _expect(self, node: Node, declared: str, value: str) -> None:
        # Just before the node, its own parameters hide nothing.
        self._contexts[_key(node)] = node.start_byte - 1, "", declared, value

    def _source(self, found: dict[str, Node]) -> str:
        if like := found.get("expected.like"):
            return self._value_of(like)
        if callee := found.get("expected.callee"):
            chain, arguments = self._value_of(callee), found["expected.arguments"]
            if receiver := found.get("expected.receiver"):
                chain = f"{self._value_of(receiver)}.{chain}"
            if arguments.id not in self._positions:
                items = enumerate(_items(arguments))
                self._positions[arguments.id] = {each.end_byte: n for n, each in items}
            positions, end = self._positions[arguments.id], found["expected"].end_byte
            # A lambda after the brackets is one more argument.
            position = positions.get(end, len(positions) if end > arguments.end_byte else 0)
            chain = f"{chain}.{SLOT}{position}"
        elif outer := found.get("expected.outer"):
            chain = _key(outer)
        else:
            return ""
        if key := found.get("expected.key"):
            return f"{chain}.{self._text(key)}"
        return f"{chain}.{ELEMENT}" if "expected.element" in found else chain

    def _add_function(self, found: dict[str, Node]) -> None:
        listed, context = found.get("signature.parameters"), ""
        if node := found.get("lambda"):
            self._lambdas.append(context := _key(node))
        if not listed:
            self.variables.append((found["lambda"].start_byte, "it", "", f"{context}.{SLOT}0"))
            return
        is_bare = "identifier" in listed.type or listed.type == "implicit_parameter"
        parameters = [listed] if is_bare else _items(listed)
        if listed.type == "function_value_parameters":
            # Kotlin's modifiers and default values stand beside their parameter.
            parameters = [each for each in parameters if each.type == "parameter"]
        named = [(each, _name(each)) for each in parameters if each.type != "self_parameter"]
        named = [pair for pair in named if self._text(pair[1]) not in ("this", "self", "cls")]
        for position, (parameter, name) in enumerate(named):
            start = parameter.start_byte
            slot = self.slots[start] = REST if name.type == "rest_pattern" else f"{SLOT}{position}"
            if declared := _type(parameter, listed):
                self.variables.append((start, slot, self._type_of(declared), ""))
            elif context and slot != REST:
                self.variables.append((start, slot, "", f"{context}.{slot}"))
                if not name.child_count:
                    self.variables.append((start, self._text(name), "", f"{context}.{slot}"))
        if result := found.get("signature.result"):
            self.variables.append((listed.start_byte, RESULT, self._type_of(result), ""))
        else:
            self.variables.append(
                (listed.start_byte, RESULT, "", context and f"{context}.{CALLED}")
            )


def _key(node: Node) -> str:
    return f"{CONTEXT}{node.start_byte}-{node.end_byte}"


def _items(listed: Node) -> list[Node]:
    return [each for each in listed.named_children if not each.is_extra]


def _name(parameter: Node) -> Node:
    field = parameter.child_by_field_name
    first = parameter.named_child(0) if parameter.type == "variable_declaration" else None
    return field("pattern") or field("name") or first or parameter


def _type(parameter: Node, listed: Node) -> Node | None:
    if listed.type in _KOTLIN_LISTS and not parameter.child_by_field_name("type"):
        if parameter.type in ("parameter", "variable_declaration"):
            return parameter.named_children[-1] if parameter.named_child_count > 1 else None
        return parameter if parameter.type.endswith("_type") else None
    return parameter.child_by_field_name("type")
