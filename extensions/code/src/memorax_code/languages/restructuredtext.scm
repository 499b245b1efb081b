; This reads the blocks that restructuredtext.py makes of the sections.
(labeled_statement label: (_) @name ":" @body) @definition.section
