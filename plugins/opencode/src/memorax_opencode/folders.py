"""OpenCode's config and data paths. It follows the XDG layout on every system, Windows too."""

import os
from pathlib import Path

import platformdirs


def config_home() -> Path:
    # OPENCODE_CONFIG_DIR only adds a folder: plugins in this one load with or without it.
    return _xdg("XDG_CONFIG_HOME", ".config")


def databases() -> list[Path]:
    data_home = _xdg("XDG_DATA_HOME", ".local/share")
    if chosen := os.environ.get("OPENCODE_DB"):
        return [data_home / chosen] if os.path.isfile(data_home / chosen) else []
    # A build that is not a release has a database named after its channel.
    return [*data_home.glob("opencode.db"), *sorted(data_home.glob("opencode-*.db"))]


def default_project() -> Path:
    """Give the folder that the desktop app uses for chats without a project."""
    return (platformdirs.user_documents_path() / "Default Project").resolve()


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default, "opencode").absolute()
