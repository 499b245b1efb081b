(section . (atx_heading heading_content: (_) @name)) @definition.section
; The grammar starts no section at an underlined heading, so such a section is its heading alone.
(setext_heading heading_content: (paragraph (inline) @name)) @definition.section
