"""Questions about what a change affects, the code's history, and its structure."""

QUESTIONS: dict[str, str] = {}
