"""The log file. It never holds the text of a prompt or a memory."""

import logging
import os

from memorax.settings.home import Home

_MAX_BYTES = 2 << 20


def log_to_file(home: Home, *, rotate: bool = False) -> None:
    """Hooks and backend share the file, so only the backend, of which there is one, rotates it."""
    os.umask(0o077)
    handler: logging.Handler = logging.FileHandler(home.log, encoding="utf-8", delay=True)
    if rotate:
        from logging.handlers import RotatingFileHandler

        handler = RotatingFileHandler(home.log, "a", _MAX_BYTES, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("memorax").setLevel(logging.INFO)
    logging.captureWarnings(True)
