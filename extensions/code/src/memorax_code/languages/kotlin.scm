(class_declaration "interface" name: (_) @name (class_body)? @body) @definition.interface
(class_declaration "class" name: (_) @name [(class_body) (enum_class_body)]? @body) @definition.class
(object_declaration name: (_) @name (class_body)? @body) @definition.class
(type_alias type: (_) @name) @definition.type
(function_declaration name: (_) @name (function_body)? @body) @definition.function
(function_declaration [(user_type) (nullable_type)] @owner name: (_) @name) @definition.function
((property_declaration (variable_declaration . (identifier) @name)) @definition.constant
  (#match? @name "^[A-Z][A-Z0-9_]+$"))
[(lambda_literal) (anonymous_function) (object_literal) (secondary_constructor) (anonymous_initializer)] @scope

(delegation_specifier [
  (user_type) @base
  (constructor_invocation (user_type) @base)
  (explicit_delegation (user_type) @base)
])
(function_declaration (function_value_parameters) . [(user_type) (nullable_type)] @return.type)
(function_body "=" . (_) @return.value)
(function_declaration (modifiers (annotation))) @decorated
(class_declaration (modifiers (annotation))) @decorated

(call_expression . (identifier) @call.name (value_arguments)? @call.arguments)
(call_expression
  . (navigation_expression . (_) @call.receiver (identifier) @call.name .)
  (value_arguments)? @call.arguments)
(infix_expression . (_) @call.receiver . (identifier) @call.name . (_) .)
(callable_reference . (identifier) @call.name .)
(callable_reference . (_) @call.receiver (identifier) @call.name .)
((navigation_expression . (_) @call.receiver "::" (identifier) @call.name .)
  (#not-eq? @call.name "class"))
; The grammar reads `load<T>(x)` as two comparisons, and `!f()` as a call of `!f`.
(binary_expression
  left: (binary_expression
    left: [
      (identifier) @call.name
      (navigation_expression . (_) @call.receiver (identifier) @call.name .)
    ]
    "<")
  ">"
  right: (parenthesized_expression))
(call_expression . (unary_expression argument: (identifier) @call.name))

((import (qualified_identifier (identifier) @import.name .) @import.module .) @_import
  (#not-match? @_import "\\*"))
(import (qualified_identifier (identifier) @import.name .) @import.module (identifier) @import.alias)
(import (qualified_identifier) @import.module "*" @import.all)

(property_declaration (variable_declaration . (identifier) @variable.name .) "=" . (_) @variable.value)
(variable_declaration (identifier) @variable.name . (_) @variable.type)
(lambda_parameters (variable_declaration . (identifier) @variable.name .))
(for_statement (variable_declaration . (identifier) @variable.name .))
(multi_variable_declaration (variable_declaration . (identifier) @variable.name .))
(property_declaration (variable_declaration . (identifier) @variable.name .) (property_delegate))
(parameter (identifier) @variable.name . (_) @variable.type)
(class_parameter (identifier) @variable.name . [(user_type) (nullable_type) (function_type)] @variable.type)
(catch_block (identifier) @variable.name . (user_type) @variable.type)
(enum_entry (identifier) @variable.name)

[
  (if_expression) (for_statement) (while_statement) (do_while_statement) (catch_block)
  "&&" "||" "?:"
] @branch
(when_entry . condition: (_)) @branch

(function_type) @scope
(function_type (function_type_parameters) @signature.parameters) @signature
(function_declaration (function_value_parameters) @signature.parameters) @signature
(lambda_literal (lambda_parameters)? @signature.parameters) @lambda
(property_declaration (variable_declaration (function_type) @expected.type) (lambda_literal) @expected)
(call_expression
  . [(identifier) (navigation_expression)] @expected.callee
  . (annotated_lambda (lambda_literal) @expected) @expected.arguments)
(call_expression
  . (call_expression . (_) @expected.callee (value_arguments) @expected.arguments)
  . (annotated_lambda (lambda_literal) @expected))
