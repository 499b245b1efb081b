"""Keep memories true: supersede them, and find echoes, conflicts and clutter."""
