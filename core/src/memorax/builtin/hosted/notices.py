"""Notices for the user's next prompt. Each is a file, so a prompt waits for no lock."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path


def post(folder: Path, topic: str, text: str) -> None:
    """A newer notice replaces one on the same topic."""
    draft = folder / f"{uuid.uuid4().hex}.draft"
    draft.write_text(text, "utf-8")
    draft.replace(folder / f"{topic}.notice")


def withdraw(folder: Path, topic: str = "*") -> None:
    for path in folder.glob(f"{topic}.notice"):
        path.unlink(missing_ok=True)


def take(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.notice")):
        with contextlib.suppress(FileNotFoundError):  # another session was quicker
            text = path.read_text("utf-8")
            path.unlink()
            yield text
