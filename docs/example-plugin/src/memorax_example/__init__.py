"""MemoraX for Gemini CLI."""
