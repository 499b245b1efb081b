"""The hooks that connect Cursor."""
