; The nodes of JavaScript that TypeScript's grammar has under other names.

(field_definition
  property: (_) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition.function
(class_heritage [(identifier) (member_expression)] @base)
(method_definition decorator: (_)) @decorated

(field_definition property: (_) @field.name value: (_) @field.value)
(formal_parameters (identifier) @variable.name)
