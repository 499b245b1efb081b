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
[(function_type) (function_signature)] @scope
(class_body (method_signature) @scope)
(type_annotation (object_type) @scope)

(extends_clause value: [(identifier) (member_expression)] @base)
(implements_clause (_) @base)
(extends_type_clause type: (_) @base)
(type_alias_declaration value: [
  (type_identifier) @base
  (intersection_type (type_identifier) @base)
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
