"""Find plugins, and call them so that one that fails harms no other."""
