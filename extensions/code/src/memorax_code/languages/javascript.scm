; Shared with TypeScript, so it uses only the nodes that both grammars have.

(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(class_declaration name: (_) @name) @definition.class
(class name: (_) @name) @definition.class
(method_definition
  name: [(property_identifier) (private_property_identifier)] @name) @definition.function
(variable_declarator name: (identifier) @name value: (class !name)) @definition.class
(variable_declarator
  name: (identifier) @name
  value: [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)
    (generator_function body: (_) @body)
  ]) @definition.function
((variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) @_wrapper)) @definition.function
  (#match? @_wrapper "^(React\\.)?(memo|forwardRef|useCallback|debounce|throttle)$"))
(pair
  key: (property_identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(export_statement
  (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
((program
  (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
  (#match? @name "^[A-Z][A-Z0-9_]+$"))

; An object that holds functions, or is made to be given some.
(variable_declarator
  name: (identifier) @name
  value: (object [
    (method_definition)
    (pair value: [(arrow_function) (function_expression)])
  ])) @definition.module
((variable_declarator name: (identifier) @name value: (_) @_value) @definition.module
  (#match? @_value "^(Object\\.create\\([\\w.]+\\.prototype\\)|(exports = )?module\\.exports = \\{\\})$"))

((assignment_expression
  left: (member_expression object: (_) @_object property: (_) @name @exported)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
  (#any-of? @_object "exports" "module.exports"))
((assignment_expression
  left: (_) @_target
  right: (function_expression name: (_) @name @exported) @definition.function)
  (#eq? @_target "module.exports"))
((assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: (function_expression body: (_) @body)) @definition.function
  (#eq? @_prototype "prototype"))
((program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function))
  (#not-match? @owner "^(exports|module)$"))

(arguments [(arrow_function) (function_expression) (object)] @scope)
(return_statement [(arrow_function) (function_expression) (object)] @scope)
(parenthesized_expression [(arrow_function) (function_expression) (object)] @scope)
(array [(arrow_function) (function_expression) (object)] @scope)
(pair value: (object) @scope)
[(arrow_function) (function_expression)] @scope.unnamed

(export_statement declaration: (_) @exported)
(export_statement (lexical_declaration (variable_declarator) @exported))
(class_declaration decorator: (_)) @decorated

(call_expression function: [
  (identifier) @call.name
  (member_expression object: (_) @call.receiver property: (_) @call.name)
])
(new_expression constructor: [
  (identifier) @call.name
  (member_expression object: (_) @call.receiver property: (_) @call.name)
])
((call_expression function: (member_expression
  object: [
    (identifier) @call.name
    (member_expression object: (_) @call.receiver property: (_) @call.name)
  ]
  property: (_) @_how))
  (#any-of? @_how "call" "apply"))
(decorator (identifier) @call.name)
(return_statement [(identifier) (this) (new_expression) (call_expression)] @return.value)
(arrow_function body: [(new_expression) (call_expression)] @return.value)

(export_specifier name: (_) @export.name !alias)
(export_statement (export_clause (export_specifier name: (_) @export.name alias: (_) @export.alias)) !source)
(export_statement (export_clause (export_specifier alias: (_) @export.name)) source: (_))
(namespace_export (identifier) @export.name)
(export_statement "default" @export.alias [
  (identifier) @export.name
  (function_declaration name: (_) @export.name)
  (class_declaration name: (_) @export.name)
])

; Without a default export, this is what has the name that it is imported as, or else the module.
(import_statement (import_clause (identifier) @import.alias @import.default) source: (_) @import.module)
(import_statement (import_clause (identifier) @import.name) source: (_) @import.module)
(import_statement (import_clause (identifier) @import.alias) source: (_) @import.module)
(import_statement
  (import_clause (namespace_import (identifier) @import.alias)) source: (_) @import.module)
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias)))
  source: (_) @import.module)
(import_statement . source: (_) @import.module)
(export_statement
  (export_clause (export_specifier name: (_) @import.name alias: (_)? @import.alias))
  source: (_) @import.module)
(export_statement "*" @import.all source: (_) @import.module)
(export_statement (namespace_export (identifier) @import.alias) source: (_) @import.module)
(call_expression function: (import) arguments: (arguments . (string) @import.module))
((call_expression function: (identifier) @_require arguments: (arguments . (string) @import.module))
  (#eq? @_require "require"))
((variable_declarator
  name: [
    (identifier) @import.name
    (object_pattern [
      (shorthand_property_identifier_pattern) @import.name
      (pair_pattern key: (_) @import.name value: (identifier) @import.alias)
    ])
  ]
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @import.module)))
  (#eq? @_require "require"))
((variable_declarator
  name: (identifier) @import.alias
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @import.module)))
  (#eq? @_require "require"))
((variable_declarator
  name: (identifier) @import.alias
  value: (member_expression
    object: (call_expression function: (identifier) @_require arguments: (arguments . (string) @import.module))
    property: (_) @import.name))
  (#eq? @_require "require"))

(variable_declarator
  name: [
    (identifier) @import.alias
    (object_pattern [
      (shorthand_property_identifier_pattern) @import.name
      (pair_pattern key: (_) @import.name value: (identifier) @import.alias)
    ])
  ]
  value: (await_expression (call_expression function: (import) arguments: (arguments . (string) @import.module))))

(variable_declarator
  name: (object_pattern [
    (shorthand_property_identifier_pattern) @variable.name @variable.key
    (pair_pattern key: (property_identifier) @variable.key value: (identifier) @variable.name)
  ])
  value: (_) @variable.value)
(for_in_statement left: (identifier) @variable.name "of" @variable.element right: (_) @variable.value)
(variable_declarator name: (identifier) @variable.name !value)
(variable_declarator
  name: (identifier) @variable.name
  value: [
    (identifier) (this) (member_expression) (subscript_expression) (call_expression) (new_expression)
    (await_expression) (ternary_expression) (binary_expression) (array) (string) (template_string)
  ] @variable.value)
(assignment_expression left: (identifier) @variable.name right: (new_expression) @variable.value)
(assignment_expression
  left: (member_expression object: (this) property: (_) @field.name) right: (_) @field.value)
(arrow_function parameter: (_) @variable.name)
(for_in_statement left: (identifier) @variable.name)
(catch_clause parameter: (identifier) @variable.name)
(array_pattern (identifier) @variable.name)
(rest_pattern (identifier) @variable.name)
(assignment_pattern left: (identifier) @variable.name)
(pair_pattern value: (identifier) @variable.name)
(shorthand_property_identifier_pattern) @variable.name

[
  (if_statement) (ternary_expression) (for_statement) (for_in_statement) (while_statement)
  (do_statement) (switch_case) (catch_clause) "&&" "||" "??"
] @branch
