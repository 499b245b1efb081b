; Shared with C++. `(_ ...)` around a declarator is a pointer or a reference.

((function_definition type: (_)? @return.type declarator: [
  (function_declarator declarator: (identifier) @name parameters: (_) @parameters)
  (_ (function_declarator declarator: (identifier) @name parameters: (_) @parameters))
  (pointer_declarator (pointer_declarator (function_declarator declarator: (identifier) @name)))
]) @definition.function
  (#not-match? @name "^(TYPED_)?TEST(_[FP])?$"))
(preproc_function_def name: (_) @name) @definition.function
(preproc_def name: (_) @name value: (_)) @definition.constant
(struct_specifier name: (type_identifier) @name body: (_)) @definition.struct
(union_specifier name: (type_identifier) @name body: (_)) @definition.struct
(enum_specifier name: (type_identifier) @name body: (_)) @definition.enum
(type_definition
  type: [
    (primitive_type) (sized_type_specifier) (type_identifier) @base
    (struct_specifier !name) (union_specifier !name) (enum_specifier !name)
    (struct_specifier !body) @base (union_specifier !body) (enum_specifier !body)
  ]
  declarator: (type_identifier) @name) @definition.type
; In `typedef struct a {} b`, `a` is beside `b` and not in it.
(type_definition type: (_ name: (_) body: (_)) declarator: (type_identifier) @name @definition.type)
(type_definition declarator: [
  (pointer_declarator declarator: (type_identifier) @name)
  (function_declarator declarator: [
    (type_identifier) @name
    (parenthesized_declarator (pointer_declarator declarator: (type_identifier) @name))
  ])
]) @definition.type

; A prototype keeps the names of its parameters to itself.
(declaration declarator: [
  (function_declarator parameters: (_) @scope)
  (pointer_declarator (function_declarator parameters: (_) @scope))
])
(field_declaration declarator: [
  (function_declarator parameters: (_) @scope)
  (pointer_declarator (function_declarator parameters: (_) @scope))
])

(call_expression
  function: [
    (identifier) @call.name
    (field_expression argument: (_) @call.receiver field: (field_identifier) @call.name)
  ]
  arguments: (_) @call.arguments)

(preproc_include path: [(string_literal) (system_lib_string)] @import.module) @import.all

(parameter_declaration type: (_) @variable.type declarator: [
  (identifier) @variable.name
  (pointer_declarator declarator: (identifier) @variable.name)
])
(field_declaration type: (_) @variable.type declarator: [
  (field_identifier) @variable.name
  (pointer_declarator declarator: (field_identifier) @variable.name)
])
(declaration type: (_) @variable.type declarator: [
  (identifier) @variable.name
  (pointer_declarator declarator: (identifier) @variable.name)
  (init_declarator
    declarator: [(identifier) @variable.name (pointer_declarator declarator: (identifier) @variable.name)]
    value: (_) @variable.value)
])

[(if_statement) (conditional_expression) (for_statement) (while_statement) (do_statement) "case"] @branch
(binary_expression operator: ["&&" "||"] @branch)
