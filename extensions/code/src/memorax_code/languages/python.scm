(function_definition name: (identifier) @name return_type: (_)? @return.type) @definition.function
(class_definition name: (identifier) @name) @definition.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
(decorated_definition definition: (_) @decorated)
(module
  (expression_statement (assignment left: (identifier) @name) @definition.constant)
  (#match? @name "^_*[A-Z][A-Z0-9_]+$"))
[
  (lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension)
  (generator_expression)
] @scope

(call function: [
  (identifier) @call.name
  (attribute object: (_) @call.receiver attribute: (identifier) @call.name)
])
(decorator [
  (identifier) @call.name
  (attribute object: (_) @call.receiver attribute: (identifier) @call.name)
])
(return_statement [(identifier) (attribute) (call)] @return.value)

(import_statement name: [
  (dotted_name) @import.module
  (aliased_import name: (_) @import.module alias: (_) @import.alias)
])
(import_from_statement module_name: (_) @import.module name: [
  (dotted_name) @import.name
  (aliased_import name: (_) @import.name alias: (_) @import.alias)
])
(import_from_statement module_name: (_) @import.module (wildcard_import) @import.all)

(assignment left: (identifier) @variable.name !type right: (_) @variable.value)
(assignment left: (identifier) @variable.name type: (_) @variable.type)
(assignment
  left: (attribute object: (identifier) @_self attribute: (identifier) @field.name)
  type: (_)? @field.type
  right: (_) @field.value
  (#any-of? @_self "self" "cls"))
(named_expression name: (identifier) @variable.name value: (_) @variable.value)
(as_pattern . (_) @variable.value alias: (as_pattern_target (identifier) @variable.name))
(for_statement left: (identifier) @variable.name)
(for_in_clause left: (identifier) @variable.name)
(pattern_list (identifier) @variable.name)
(tuple_pattern (identifier) @variable.name)
((parameters (identifier) @variable.name) (#not-eq? @variable.name "self"))
(lambda_parameters (identifier) @variable.name)
(default_parameter name: (identifier) @variable.name)
(typed_parameter (identifier) @variable.name type: (_) @variable.type)
(typed_default_parameter name: (identifier) @variable.name type: (_) @variable.type)
(list_splat_pattern (identifier) @variable.name)
(dictionary_splat_pattern (identifier) @variable.name)

[
  (if_statement) (elif_clause) (conditional_expression) (for_statement) (while_statement)
  (except_clause) (for_in_clause) (if_clause) (boolean_operator) (case_clause)
] @branch

(lambda parameters: (_) @signature.parameters) @lambda
((function_definition parameters: (_) @signature.parameters) @signature
  (#match? @signature.parameters "Callable"))
(assignment type: (_) @expected.type right: (lambda) @expected)
(call function: (_) @expected.callee arguments: (argument_list (lambda) @expected) @expected.arguments)
