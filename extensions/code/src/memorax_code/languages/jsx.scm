; An element is a call of its component. Names in lower case are HTML.
([
  (jsx_opening_element name: (identifier) @call.name)
  (jsx_self_closing_element name: (identifier) @call.name)
] (#match? @call.name "^[A-Z]"))
(jsx_opening_element name: (member_expression object: (_) @call.receiver property: (_) @call.name))
(jsx_self_closing_element name: (member_expression object: (_) @call.receiver property: (_) @call.name))
(jsx_expression [(arrow_function) (function_expression) (object)] @scope)
