"""The hooks that connect GitHub Copilot CLI."""
