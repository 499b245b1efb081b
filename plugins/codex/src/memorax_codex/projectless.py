"""Recognize the folders that the Codex desktop app makes for tasks without a project."""

import os
import sys
from datetime import date
from pathlib import Path

from memorax import sdk

_ONEDRIVE_VARIABLES = ("OneDrive", "OneDriveCommercial", "OneDriveConsumer")


def recognize(folder: Path) -> sdk.Workspace | None:
    """Match exactly `Documents/Codex/<YYYY-MM-DD>/<name>`."""
    if _is_day(folder.parent.name) and folder.parent.parent in _task_roots():
        return sdk.Workspace(folder=folder, projectless=True)
    return None


def _task_roots() -> list[Path]:
    homes = [Path.home()]
    if sys.platform == "win32":
        homes += [Path(home) for name in _ONEDRIVE_VARIABLES if (home := os.environ.get(name))]
    return [(home / "Documents" / "Codex").resolve() for home in homes]


def _is_day(name: str) -> bool:
    try:
        return date.fromisoformat(name).isoformat() == name
    except ValueError:
        return False
