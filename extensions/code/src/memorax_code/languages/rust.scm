(function_item name: (_) @name return_type: (_)? @return.type) @definition.function
(trait_item body: (declaration_list
  (function_signature_item name: (_) @name return_type: (_)? @return.type) @definition.function))
(macro_definition name: (_) @name) @definition.function
(struct_item name: (_) @name) @definition.struct
(union_item name: (_) @name) @definition.struct
(enum_item name: (_) @name) @definition.enum
(trait_item name: (_) @name) @definition.interface
(type_item name: (_) @name type: (_) @base) @definition.type
(mod_item name: (_) @name body: (_)) @definition.namespace
(const_item name: (_) @name) @definition.constant
(static_item name: (_) @name) @definition.constant
(impl_item type: (_) @owner) @extension
[(closure_expression) (match_arm)] @scope

(impl_item trait: (_) @base)
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))

; A trait's methods are as public as the trait, and are often called by the language itself.
(impl_item trait: (_) body: (declaration_list (function_item) @exported))
((attribute_item (attribute . (_) @_attribute)) . (function_item) @decorated
  (#not-match? @_attribute "^(inline|cfg|cfg_attr|allow|must_use|cold|doc)$"))

(call_expression function: [
  (identifier) @call.name
  (scoped_identifier path: (_) @call.receiver name: (_) @call.name)
  (field_expression value: (_) @call.receiver field: (field_identifier) @call.name)
])
(generic_function function: [
  (identifier) @call.name
  (scoped_identifier path: (_) @call.receiver name: (_) @call.name)
  (field_expression value: (_) @call.receiver field: (field_identifier) @call.name)
])
(struct_expression name: [
  (type_identifier) @call.name
  (scoped_type_identifier path: (_) @call.receiver name: (_) @call.name)
])
(macro_invocation macro: (identifier) @call.name)
; The arguments of a macro are only tokens, but most tests make their calls there.
(token_tree (identifier) @call.name . (token_tree . "("))
(token_tree (_) @call.receiver . ["." "::"] . (identifier) @call.name . (token_tree . "("))

(mod_item name: (_) @import.module @import.alias !body)
(use_declaration argument: [
  (scoped_identifier path: (_) @import.module name: (_) @import.name)
  (use_as_clause
    path: (scoped_identifier path: (_) @import.module name: (_) @import.name)
    alias: (_) @import.alias)
])
(use_list [
  (scoped_identifier path: (_) @import.module name: (_) @import.name)
  (use_as_clause
    path: (scoped_identifier path: (_) @import.module name: (_) @import.name)
    alias: (_) @import.alias)
])
(scoped_use_list path: (_) @import.module list: (use_list [
  (identifier) @import.name
  (use_as_clause path: (identifier) @import.name alias: (_) @import.alias)
]))
(scoped_use_list
  path: (scoped_identifier path: (_) @import.module name: (_) @import.name) list: (use_list (self)))
; In an inline module, `super::*` is the file itself, whose names are visible anyway.
(use_wildcard [(identifier) (scoped_identifier) (crate)] @import.module) @import.all
(source_file (use_declaration argument: (use_wildcard (super) @import.module) @import.all))

(parameter pattern: (identifier) @variable.name type: (_) @variable.type)
(field_declaration name: (_) @variable.name type: (_) @variable.type)
(let_declaration pattern: (identifier) @variable.name type: (_) @variable.type)
(let_declaration pattern: (identifier) @variable.name !type value: (_) @variable.value)
(let_condition
  pattern: (tuple_struct_pattern type: (_) @_case . (identifier) @variable.name .)
  value: (_) @variable.value
  (#any-of? @_case "Some" "Ok"))
(tuple_struct_pattern type: (_) (identifier) @variable.name)
(tuple_pattern (identifier) @variable.name)
(closure_parameters (identifier) @variable.name)
(for_expression pattern: (identifier) @variable.name)
(shorthand_field_identifier) @variable.name

[(if_expression) (for_expression) (while_expression) (loop_expression) (try_expression)] @branch
(match_block (match_arm) . (match_arm) @branch)
(binary_expression operator: ["&&" "||"] @branch)

(closure_expression parameters: (_) @signature.parameters) @lambda
(function_item parameters: (_) @signature.parameters) @signature
(type_item type: (_) @alias)
(type_parameter name: (_) @variable.name bounds: (trait_bounds . (_) @variable.type))
(where_predicate left: (type_identifier) @variable.name bounds: (trait_bounds . (_) @variable.type))
(let_declaration type: (_) @expected.type value: (closure_expression) @expected)
(call_expression
  function: (_) @expected.callee arguments: (arguments (closure_expression) @expected) @expected.arguments)
