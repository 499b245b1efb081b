(class_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(method_declaration type: (_) @return.type name: (_) @name parameters: (_) @parameters) @definition.method
(constructor_declaration name: (_) @name parameters: (_) @parameters) @definition.method
((field_declaration declarator: (variable_declarator name: (_) @name) @definition.constant)
  (#match? @name "^[A-Z][A-Z0-9_]+$"))
(lambda_expression) @scope
(object_creation_expression (class_body) @scope)
(enum_constant body: (_) @scope)

(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(method_declaration (modifiers [(annotation) (marker_annotation)])) @decorated
(class_declaration (modifiers [(annotation) (marker_annotation)])) @decorated

(method_invocation !object name: (_) @call.name arguments: (_) @call.arguments)
(method_invocation object: (_) @call.receiver name: (_) @call.name arguments: (_) @call.arguments)
(method_reference . (_) @call.receiver (identifier) @call.name)
(object_creation_expression
  type: [
    (type_identifier) @call.name
    (generic_type (type_identifier) @call.name)
    (scoped_type_identifier . (_) @call.receiver (type_identifier) @call.name .)
  ]
  arguments: (_) @call.arguments)

; A member of a class is not at the top of any file, so its import is read as a variable.
((import_declaration (scoped_identifier scope: (_) @_package name: (_) @import.name) @import.module .)
  (#not-match? @_package "\\.[A-Z]"))
((import_declaration (scoped_identifier scope: (_) @import.module name: (_)) .)
  (#match? @import.module "\\.[A-Z]"))
((import_declaration (scoped_identifier scope: (_) @_class name: (_) @variable.name) @variable.value .)
  (#match? @_class "\\.[A-Z]"))
(import_declaration (_) @import.module (asterisk) @import.all)

(field_declaration type: (_) @variable.type declarator: (variable_declarator name: (_) @variable.name))
((local_variable_declaration
  type: (_) @variable.type declarator: (variable_declarator name: (_) @variable.name))
  (#not-eq? @variable.type "var"))
((local_variable_declaration
  type: (_) @_type declarator: (variable_declarator name: (_) @variable.name value: (_) @variable.value))
  (#eq? @_type "var"))
(formal_parameter type: (_) @variable.type name: (_) @variable.name)
(spread_parameter (variable_declarator name: (_) @variable.name))
(enhanced_for_statement type: (_) @variable.type name: (_) @variable.name)
(resource type: (_) @variable.type name: (_) @variable.name value: (_) @variable.value)
(catch_formal_parameter (catch_type) @variable.type name: (_) @variable.name)
(instanceof_expression right: (_) @variable.type name: (_) @variable.name)
(lambda_expression parameters: (identifier) @variable.name)
(inferred_parameters (identifier) @variable.name)
(enum_constant name: (_) @variable.name)

[
  (if_statement) (ternary_expression) (for_statement) (enhanced_for_statement) (while_statement)
  (do_statement) (catch_clause) "case" "&&" "||"
] @branch

(lambda_expression parameters: (_) @signature.parameters) @lambda
(method_declaration type: (_) @signature.result parameters: (_) @signature.parameters) @signature
(constructor_declaration parameters: (_) @signature.parameters) @signature
(local_variable_declaration type: (_) @expected.type (variable_declarator value: (lambda_expression) @expected))
(field_declaration type: (_) @expected.type (variable_declarator value: (lambda_expression) @expected))
(method_invocation
  object: (_)? @expected.receiver
  name: (_) @expected.callee
  arguments: (argument_list (lambda_expression) @expected) @expected.arguments)
(object_creation_expression
  type: (_) @expected.callee arguments: (argument_list (lambda_expression) @expected) @expected.arguments)
(return_statement (lambda_expression) @expected.result)
