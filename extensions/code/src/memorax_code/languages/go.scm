(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner))
  name: (_) @name) @definition.function
(method_elem name: (_) @name) @definition.function
(type_spec name: (_) @name type: (struct_type)) @definition.struct
(type_spec name: (_) @name type: (interface_type)) @definition.interface
(type_spec name: (_) @name type: [
  (type_identifier) (qualified_type) (generic_type) (pointer_type) (function_type) (slice_type)
  (array_type) (map_type) (channel_type)
]) @definition.type
(type_alias name: (_) @name type: (_) @base) @definition.type
(source_file (const_declaration (const_spec . name: (_) @name) @definition.constant))
[(func_literal) (function_type)] @scope

(field_declaration !name type: (_) @base)
(interface_type (type_elem . (_) @base .))

(function_declaration result: [
  (parameter_list . (parameter_declaration type: (_) @return.type))
  [(type_identifier) (qualified_type) (generic_type) (pointer_type) (slice_type)] @return.type
])
(method_declaration result: [
  (parameter_list . (parameter_declaration type: (_) @return.type))
  [(type_identifier) (qualified_type) (generic_type) (pointer_type) (slice_type)] @return.type
])
(method_elem result: [
  (parameter_list . (parameter_declaration type: (_) @return.type))
  [(type_identifier) (qualified_type) (generic_type) (pointer_type) (slice_type)] @return.type
])

(call_expression function: [
  (identifier) @call.name
  (selector_expression operand: (_) @call.receiver field: (_) @call.name)
])
(composite_literal type: [
  (type_identifier) @call.name
  (generic_type type: (type_identifier) @call.name)
  (qualified_type package: (_) @call.receiver name: (_) @call.name)
])
; The grammar reads `F[T](x)` as a conversion.
(type_conversion_expression type: (generic_type type: [
  (type_identifier) @call.name
  (qualified_type package: (_) @call.receiver name: (_) @call.name)
]))

(import_spec !name path: (_) @import.module)
(import_spec name: [(package_identifier) (blank_identifier)] @import.alias path: (_) @import.module)
(import_spec name: (dot) @import.all path: (_) @import.module)

(parameter_declaration name: (_) @variable.name type: (_) @variable.type)
(variadic_parameter_declaration name: (_) @variable.name)
(field_declaration name: (_) @variable.name type: (_) @variable.type)
(var_spec name: (_) @variable.name type: (_) @variable.type)
(var_spec . name: (_) @variable.name !type value: (expression_list . (_) @variable.value))
(short_var_declaration
  left: (expression_list . (_) @variable.name) right: (expression_list . (_) @variable.value))
(short_var_declaration left: (expression_list (_) . (_) @variable.name))
(short_var_declaration
  left: (expression_list . (_) @variable.name)
  right: (expression_list . (type_assertion_expression type: (_) @variable.type)))
((short_var_declaration
  left: (expression_list . (_) @variable.name)
  right: (expression_list . (call_expression function: (_) @_new arguments: (argument_list (_) @variable.type))))
  (#eq? @_new "new"))
(range_clause left: (expression_list (identifier) @variable.name))
(type_switch_statement alias: (expression_list (identifier) @variable.name))

[
  (if_statement) (for_statement) (expression_case) (type_case) (communication_case) "&&" "||"
] @branch
