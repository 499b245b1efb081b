"""Keeping memories true: superseding, echoes, conflicts and tidying."""
