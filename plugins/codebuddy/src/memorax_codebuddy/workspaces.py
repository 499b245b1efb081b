"""Recognize the folders that WorkBuddy makes for chats without a project."""

import os
import re
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk

_START_TIME = re.compile(r"(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)")


@attrs.frozen(kw_only=True)
class _AppConfig:
    chats: str | None = attrs.field(default=None, alias="defaultWorkspacePath")


def is_chat_folder(folder: Path, root: Path) -> bool:
    if not _is_start_time(folder.name):
        return False
    # Chats from before the user chose another place stay in the default one.
    parents = (Path.home() / "WorkBuddy", _app_config(root).chats)
    return any(folder.parent == Path(parent).resolve() for parent in parents if parent)


def _is_start_time(name: str) -> bool:
    if not (found := _START_TIME.fullmatch(name)):
        return False
    try:
        datetime.fromisoformat(found.expand(r"\1T\2:\3:\4"))
    except ValueError:
        return False
    return True


def _app_config(root: Path) -> _AppConfig:
    folder = Path(os.environ.get("WORKBUDDY_USER_DATA_DIR") or root / "app")
    try:
        return sdk.parse_json((folder / "app-config.json").read_bytes(), _AppConfig)
    except (OSError, sdk.Unreadable):
        return _AppConfig()
