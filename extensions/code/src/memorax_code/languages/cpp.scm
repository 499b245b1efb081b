(function_definition type: (_)? @return.type declarator: [
  (function_declarator
    declarator: [
      [(field_identifier) (destructor_name) (operator_name)] @name
      (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name)
      (qualified_identifier name:
        (qualified_identifier scope: (_) @owner name: [(identifier) (destructor_name) (operator_name)] @name))
    ]
    parameters: (_) @parameters)
  (_ (function_declarator
    declarator: [
      [(field_identifier) (operator_name)] @name
      (qualified_identifier scope: (_) @owner name: [(identifier) (operator_name)] @name)
      (qualified_identifier name:
        (qualified_identifier scope: (_) @owner name: [(identifier) (operator_name)] @name))
    ]
    parameters: (_) @parameters))
]) @definition.function
(field_declaration
  type: (_) @return.type
  declarator: [
    (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters)
    (_ (function_declarator declarator: (field_identifier) @name parameters: (_) @parameters))
  ]
  default_value: (number_literal)) @definition.function
; GoogleTest's `TEST_F(Fixture, Name)` is a method of the fixture.
((function_definition declarator: (function_declarator
  declarator: (identifier) @_macro
  parameters: (parameter_list . (_) @owner . (_) @name .))) @definition.function @decorated
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$"))
(class_specifier
  name: [
    (type_identifier) @name
    (template_type name: (_) @name)
    (qualified_identifier scope: (_) @owner name: (type_identifier) @name)
  ]
  body: (_)) @definition.class
(struct_specifier
  name: [
    (template_type name: (_) @name)
    (qualified_identifier scope: (_) @owner name: (type_identifier) @name)
  ]
  body: (_)) @definition.struct
(type_definition
  type: [(qualified_identifier) (template_type)] @base declarator: (type_identifier) @name) @definition.type
(alias_declaration name: (_) @name type: (_) @base) @definition.type
(namespace_definition name: [
  (namespace_identifier) @name
  (nested_namespace_specifier (namespace_identifier) @name .)
]) @definition.namespace
(lambda_expression) @scope

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

(call_expression
  function: [
    (template_function name: (_) @call.name)
    (field_expression argument: (_) @call.receiver field: (template_method name: (_) @call.name))
    (qualified_identifier
      scope: (_) @call.receiver name: [(identifier) @call.name (template_function name: (_) @call.name)])
    (qualified_identifier !scope name: (identifier) @call.name)
    (qualified_identifier name: (qualified_identifier
      scope: (_) @call.receiver name: [(identifier) @call.name (template_function name: (_) @call.name)]))
  ]
  arguments: (_) @call.arguments)
(new_expression
  type: [
    (type_identifier) @call.name
    (template_type name: (_) @call.name)
    (qualified_identifier scope: (_) @call.receiver name: (type_identifier) @call.name)
  ]
  arguments: (_)? @call.arguments)
(declaration
  type: [
    (type_identifier) @call.name
    (qualified_identifier scope: (_) @call.receiver name: (type_identifier) @call.name)
  ]
  declarator: (init_declarator value: (argument_list) @call.arguments))
; In a block, `A a(b);` is parsed as a prototype but is nearly always a variable.
(compound_statement (declaration
  type: (type_identifier) @call.name declarator: (function_declarator parameters: (_) @call.arguments)))

(parameter_declaration type: (_) @variable.type declarator: (reference_declarator (identifier) @variable.name))
(optional_parameter_declaration
  type: (_) @variable.type declarator: [(identifier) @variable.name (_ (identifier) @variable.name)])
(field_declaration
  type: (_) @variable.type declarator: (reference_declarator (field_identifier) @variable.name))
(declaration type: (_) @variable.type declarator:
  (init_declarator declarator: (reference_declarator (identifier) @variable.name) value: (_) @variable.value))
(compound_statement (declaration
  type: (_) @variable.type declarator: (function_declarator declarator: (identifier) @variable.name)))
(for_range_loop
  type: (_) @variable.type declarator: [(identifier) @variable.name (_ (identifier) @variable.name)])

[(for_range_loop) (catch_clause)] @branch
