"""The hooks that connect Gemini CLI."""
