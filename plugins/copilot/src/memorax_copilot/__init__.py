"""MemoraX for GitHub Copilot CLI."""
