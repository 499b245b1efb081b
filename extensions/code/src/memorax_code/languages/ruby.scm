(method name: (_) @name) @definition.function
(singleton_method name: (_) @name) @definition.function
(class name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)]) @definition.class
(module name: [(constant) @name (scope_resolution scope: (_) @owner name: (_) @name)]) @definition.module
(assignment left: (constant) @name) @definition.constant
[(block) (do_block)] @scope

(superclass [(constant) (scope_resolution)] @base)
((call !receiver method: (_) @_mix arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_mix "include" "extend" "prepend"))

(call !receiver method: [(identifier) (constant)] @call.name)
(call receiver: (_) @call.receiver method: [(identifier) (constant)] @call.name)
; A bare name is a call unless it is a variable, which the resolver knows.
(call receiver: (identifier) @call.name)
(assignment right: (identifier) @call.name)
(operator_assignment right: (identifier) @call.name)
(pair value: (identifier) @call.name)
(body_statement (identifier) @call.name)
(block_body (identifier) @call.name)
(then (identifier) @call.name)
(else (identifier) @call.name)
(begin (identifier) @call.name)
(ensure (identifier) @call.name)
(argument_list (identifier) @call.name)
(array (identifier) @call.name)
(binary (identifier) @call.name)
(unary (identifier) @call.name)
(conditional (identifier) @call.name)
(element_reference (identifier) @call.name)
(interpolation (identifier) @call.name)
(parenthesized_statements (identifier) @call.name)
(if (identifier) @call.name)
(elsif (identifier) @call.name)
(unless (identifier) @call.name)
(case (identifier) @call.name)
(if_modifier (identifier) @call.name)
(unless_modifier (identifier) @call.name)

(method body: (body_statement [(call) (identifier) (instance_variable) (self)] @return.value .))
(singleton_method body: (body_statement [(call) (identifier)] @return.value .))
(method body: (body_statement (operator_assignment right: (call) @return.value) .))

((call !receiver method: (_) @_require arguments: (argument_list (string) @import.module .)) @import.all
  (#any-of? @_require "require" "require_relative" "autoload"))

(assignment left: (identifier) @variable.name right: (_) @variable.value)
(operator_assignment left: (identifier) @variable.name right: (_) @variable.value)
(assignment left: (instance_variable) @field.name right: (_) @field.value)
(operator_assignment left: (instance_variable) @field.name right: (_) @field.value)
(method_parameters [(identifier) @variable.name (_ name: (identifier) @variable.name)])
(block_parameters [(identifier) @variable.name (_ name: (identifier) @variable.name)])
(lambda_parameters (identifier) @variable.name)
(left_assignment_list (identifier) @variable.name)
(destructured_parameter (identifier) @variable.name)
(exception_variable (identifier) @variable.name)

[
  (if) (elsif) (unless) (while) (until) (for) (when) (in_clause) (rescue) (conditional)
  (if_modifier) (unless_modifier) (while_modifier) (until_modifier) (rescue_modifier)
] @branch
(binary operator: ["&&" "||" "and" "or"] @branch)
