(abstract_class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(type_alias_declaration name: (_) @name) @definition.type
(internal_module name: (_) @name) @definition.namespace
(abstract_method_signature name: (property_identifier) @name) @definition.function
(interface_body (method_signature name: (property_identifier) @name) @definition.function)
(public_field_definition
  name: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function

; These keep the names of their parameters and members to themselves.
[(function_type) (constructor_type) (function_signature) (call_signature) (construct_signature)] @scope
(object_type (method_signature) @scope)
(union_type (object_type) @scope)
(array_type (object_type) @scope)
(class_body (method_signature) @scope)
(type_annotation (object_type) @scope)

(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(type_alias_declaration value: [
  (type_identifier) @base
  (intersection_type [(type_identifier) (generic_type)] @base)
  (generic_type) @base
])
(class_body (decorator) . (method_definition) @decorated)

(function_declaration return_type: (type_annotation (_) @return.type))
(method_definition return_type: (type_annotation (_) @return.type))
(method_signature return_type: (type_annotation (_) @return.type))
(abstract_method_signature return_type: (type_annotation (_) @return.type))
(arrow_function return_type: (type_annotation (_) @return.type))

(import_require_clause (identifier) @import.alias source: (_) @import.module)

(variable_declarator name: (identifier) @variable.name type: (type_annotation (_) @variable.type))
(variable_declarator name: (identifier) @variable.name value: (as_expression (_) (_) @variable.type))
(required_parameter pattern: (identifier) @variable.name type: (type_annotation (_) @variable.type)?)
(optional_parameter pattern: (identifier) @variable.name type: (type_annotation (_) @variable.type)?)
(required_parameter
  [(accessibility_modifier) "readonly"]
  pattern: (identifier) @field.name
  type: (type_annotation (_) @field.type))
(public_field_definition name: (_) @field.name type: (type_annotation (_) @field.type))
(public_field_definition name: (_) @field.name !type value: (_) @field.value)
(property_signature name: (_) @variable.name type: (type_annotation (_) @variable.type))
(property_signature name: (_) @variable.name !type)
(type_parameter name: (_) @variable.name constraint: (constraint (_) @variable.type)?)
(variable_declarator name: (identifier) @variable.name value: [(non_null_expression) (parenthesized_expression)] @variable.value)
(required_parameter pattern: (object_pattern [
  (shorthand_property_identifier_pattern) @variable.name @variable.key
  (pair_pattern key: (property_identifier) @variable.key value: (identifier) @variable.name)
])) @variable.parameter

; The grammar reads `await f<T>()` as `(await f)<T>()`, and likewise after any operator.
(call_expression function: [
  (await_expression [
    (identifier) @call.name
    (member_expression object: (_) @call.receiver property: (_) @call.name)
  ])
  (unary_expression argument: [
    (identifier) @call.name
    (member_expression object: (_) @call.receiver property: (_) @call.name)
  ])
  (binary_expression right: [
    (identifier) @call.name
    (member_expression object: (_) @call.receiver property: (_) @call.name)
  ])
] type_arguments: (_))
(call_expression function: (non_null_expression [
    (identifier) @call.name
    (member_expression object: (_) @call.receiver property: (_) @call.name)
  ]))

(arrow_function parameter: (_) @signature.parameters) @lambda
(arrow_function parameters: (_) @signature.parameters return_type: (_)? @signature.result) @lambda
(function_expression parameters: (_) @signature.parameters return_type: (_)? @signature.result) @lambda
(method_definition parameters: (_) @signature.parameters return_type: (_)? @signature.result) @lambda
(function_declaration parameters: (_) @signature.parameters return_type: (_)? @signature.result) @signature
(function_type parameters: (_) @signature.parameters return_type: (_) @signature.result) @signature
(call_signature parameters: (_) @signature.parameters return_type: (_)? @signature.result) @signature
(method_signature parameters: (_) @signature.parameters) @signature
(abstract_method_signature parameters: (_) @signature.parameters) @signature
(type_alias_declaration value: [
  (function_type) (union_type) (array_type) (generic_type) (parenthesized_type)
] @alias)
(call_signature) @alias

(variable_declarator type: (_) @expected.type value: (_) @expected)
(public_field_definition type: (_) @expected.type value: (_) @expected)
(required_parameter type: (_) @expected.type value: (_) @expected)
(as_expression . (_) @expected (_) @expected.type .)
(satisfies_expression . (_) @expected (_) @expected.type .)
(assignment_expression left: (_) @expected.like right: [(arrow_function) (function_expression) (object)] @expected)
(call_expression
  function: (_) @expected.callee
  arguments: (arguments [(arrow_function) (function_expression) (object) (array)] @expected) @expected.arguments)
(new_expression
  constructor: (_) @expected.callee
  arguments: (arguments [(arrow_function) (function_expression) (object) (array)] @expected) @expected.arguments)
(return_statement (_) @expected.result)
(arrow_function body: [(arrow_function) (function_expression) (parenthesized_expression) (ternary_expression)] @expected.result)
(object (pair key: (property_identifier) @expected.key value: [(arrow_function) (function_expression) (object) (array)] @expected)) @expected.outer
(object (method_definition name: (property_identifier) @expected.key) @expected) @expected.outer
(array [(arrow_function) (function_expression) (object)] @expected @expected.element) @expected.outer
(parenthesized_expression [(arrow_function) (function_expression) (object)] @expected) @expected.outer
(ternary_expression [(arrow_function) (function_expression) (object)] @expected) @expected.outer
(binary_expression right: (parenthesized_expression) @expected) @expected.outer
