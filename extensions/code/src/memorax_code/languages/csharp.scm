(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(struct_declaration name: (_) @name) @definition.struct
(interface_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(delegate_declaration name: (_) @name) @definition.type
(namespace_declaration name: (_) @name) @definition.namespace
(file_scoped_namespace_declaration name: (_) @name) @definition.namespace
(method_declaration returns: (_) @return.type name: (_) @name) @definition.method
; An extension method is called with or without its first argument, so their number says nothing.
((method_declaration name: (_) @name parameters: (_) @parameters) @definition.method
  (#not-match? @parameters "^\\(\\s*this\\b"))
(constructor_declaration name: (_) @name parameters: (_) @parameters) @definition.method
(local_function_statement type: (_) @return.type name: (_) @name) @definition.function
; A property with code is a method, and any other is a field.
(property_declaration
  type: (_) @return.type
  name: (_) @name
  [(arrow_expression_clause) (accessor_list (accessor_declaration body: (_)))] @body) @definition.method
((field_declaration
  (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name) @definition.constant))
  (#eq? @_modifier "const"))
[(lambda_expression) (anonymous_method_expression) (operator_declaration) (indexer_declaration)] @scope

(base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)] @base)
(method_declaration (attribute_list)) @decorated
(class_declaration (attribute_list)) @decorated

(invocation_expression
  function: [
    (identifier) @call.name
    (generic_name (identifier) @call.name)
    (member_access_expression
      expression: _ @call.receiver name: [(identifier) @call.name (generic_name (identifier) @call.name)])
  ]
  arguments: (_) @call.arguments)
(conditional_access_expression
  condition: (_) @call.receiver
  (invocation_expression
    function: (member_binding_expression name: (identifier) @call.name) arguments: (_) @call.arguments))
(object_creation_expression
  type: [
    (identifier) @call.name
    (generic_name (identifier) @call.name)
    (qualified_name qualifier: (_) @call.receiver name: (identifier) @call.name)
  ]
  arguments: (_)? @call.arguments)

(using_directive !name [(identifier) (qualified_name)] @import.module) @import.all

(variable_declaration type: (_) @variable.type (variable_declarator name: (_) @variable.name))
(variable_declaration
  type: (implicit_type) (variable_declarator name: (_) @variable.name (_) @variable.value .))
(property_declaration type: (_) @variable.type name: (_) @variable.name)
(parameter type: (_)? @variable.type name: (_) @variable.name)
(foreach_statement type: (_) @variable.type left: (identifier) @variable.name)
(declaration_expression type: (_) @variable.type name: (_) @variable.name)
(declaration_pattern type: (_) @variable.type name: (_) @variable.name)
(catch_declaration type: (_) @variable.type name: (_) @variable.name)
(implicit_parameter) @variable.name

[
  (if_statement) (conditional_expression) (for_statement) (foreach_statement) (while_statement)
  (do_statement) (catch_clause) (switch_expression_arm) "case" "&&" "||" "??"
] @branch

(lambda_expression parameters: (_) @signature.parameters) @lambda
(method_declaration returns: (_) @signature.result parameters: (_) @signature.parameters) @signature
(constructor_declaration parameters: (_) @signature.parameters) @signature
(delegate_declaration parameters: (_) @signature.parameters) @signature
(variable_declaration type: (_) @expected.type (variable_declarator (lambda_expression) @expected))
(invocation_expression
  function: (_) @expected.callee
  arguments: (argument_list (argument (lambda_expression) @expected)) @expected.arguments)
(object_creation_expression
  type: (_) @expected.callee
  arguments: (argument_list (argument (lambda_expression) @expected)) @expected.arguments)
(return_statement (lambda_expression) @expected.result)
