"""Declare the two clients. Their payloads look alike: only the hook's command tells them apart."""

import os
import shutil
from pathlib import Path

from memorax import sdk

WORKBUDDY = "workbuddy"


def codebuddy() -> sdk.Client:
    root = _configured("CODEBUDDY_CONFIG_DIR")
    # In its own shells, WorkBuddy exports its root under both names.
    if root is None or root == _configured("WORKBUDDY_CONFIG_DIR"):
        root = Path.home() / ".codebuddy"
    return sdk.Client(
        id="codebuddy",
        name="CodeBuddy Code",
        authority=sdk.Authority.TRANSCRIPT,
        config_home=root,
        installed=root.is_dir() or shutil.which("codebuddy") is not None,
        sdk_version=2,
        reader=2,
    )


def workbuddy() -> sdk.Client:
    root = _configured("WORKBUDDY_CONFIG_DIR") or Path.home() / ".workbuddy"
    is_present = any(folder.is_dir() for folder in (root, *_workbuddy_applications()))
    return sdk.Client(
        id=WORKBUDDY,
        name="WorkBuddy",
        authority=sdk.Authority.TRANSCRIPT,
        config_home=root,
        installed=is_present and not _is_codebuddys(root),
        sdk_version=2,
        reader=2,
    )


def lacks_own_root(client: sdk.Client) -> bool:
    """A root that both clients use is CodeBuddy's, or each turn in it would be stored twice."""
    return client.id == WORKBUDDY and _is_codebuddys(client.config_home)


def _is_codebuddys(root: Path) -> bool:
    theirs = codebuddy().config_home / "settings.json"
    return (root / "settings.json").resolve() == theirs.resolve()


def _configured(variable: str) -> Path | None:
    value = os.environ.get(variable, "").strip()
    return Path(value).absolute() if value else None


def _workbuddy_applications() -> list[Path]:
    folders = [Path("/Applications/WorkBuddy.app"), Path.home() / "Applications/WorkBuddy.app"]
    for variable in ("LOCALAPPDATA", "PROGRAMFILES"):
        if parent := _configured(variable):
            folders += [parent / "WorkBuddy", parent / "Programs/WorkBuddy"]
    return folders
