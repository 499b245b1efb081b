"""MemoraX for CodeBuddy Code and WorkBuddy. The entry point is `plugin`; all names are private."""
