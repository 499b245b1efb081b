"""What the backend mended by itself, and what `doctor --fix` asks it to mend."""

import os
import time
from pathlib import Path

from memorax.settings.home import Home, read_note


def salvage_request(home: Home) -> Path:
    return Path(home.run, "salvage")


def note_repair(home: Home, what: str) -> None:
    with _notes(home).open("a", encoding="utf-8") as file:
        file.write(f"{time.strftime('%Y-%m-%d')}: {what}\n")


def repairs(home: Home) -> list[str]:
    return read_note(os.fspath(_notes(home))).splitlines()


def dismiss_repairs(home: Home) -> None:
    _notes(home).unlink(missing_ok=True)


def _notes(home: Home) -> Path:
    return Path(home.run, "repairs")
