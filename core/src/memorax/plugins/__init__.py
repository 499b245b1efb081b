"""Finding plugins, and calling them so that one that fails harms no other."""
