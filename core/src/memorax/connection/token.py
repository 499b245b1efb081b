"""The secret that every request to the backend carries."""

import secrets
from pathlib import Path

from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note


def rotate_token(home: Home) -> None:
    """The backend reads the file at each request, so the old token ends at once."""
    write_atomically(Path(home.token), secrets.token_hex(32).encode())


def ensure_token(home: Home) -> None:
    if not read_note(home.token):
        rotate_token(home)
