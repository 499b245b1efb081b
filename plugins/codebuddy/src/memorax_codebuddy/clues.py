"""The transcript size and text digest by which a hook's turn is found later."""

from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen
class Clue:
    size: int
    """The transcript's length in bytes when the hook ran."""
    digest: str
    """Of the prompt or of the answer. Empty if the payload had none."""

    @classmethod
    def take(cls, transcript: Path, text: str) -> "Clue":
        try:
            size = transcript.stat().st_size
        except (OSError, ValueError):  # the first prompt comes before the file
            size = 0
        return cls(size, sdk.digest(text) if text else "")

    @classmethod
    def parse(cls, text: str) -> "Clue":
        size, _, digest = text.partition(":")
        return cls(int(size), digest)

    def __str__(self) -> str:
        return f"{self.size}:{self.digest}"
