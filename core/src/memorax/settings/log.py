"""The log file. It never holds the text of a prompt or a memory.

A library or a plugin may quote its input in any message. So of their errors and log records the
file takes the type and the place, and not the words. Pass an error as an argument, not as text.
"""

import contextlib
import logging
import os
import traceback

from memorax.settings.errors import MemoraxError, Refusal
from memorax.settings.home import Home

MAX_LOG_BYTES = 2 << 20


def log_to_file(home: Home) -> None:
    os.umask(0o077)
    logging.basicConfig(handlers=[_SharedFile(home.log)])
    logging.getLogger("memorax").setLevel(logging.INFO)
    logging.captureWarnings(True)


class _SharedFile(logging.Handler):
    """Opens the file for each record, so that hooks and backend can all append and rotate."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        line = f"{logging.Formatter().formatTime(record)} {record.levelname} {_message(record)}\n"
        with contextlib.suppress(OSError):
            if os.path.getsize(self._path) > MAX_LOG_BYTES:
                os.replace(self._path, f"{self._path}.1")
        with contextlib.suppress(OSError), open(self._path, "ab") as file:
            file.write(line.encode(errors="replace"))


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] == "memorax":
        args = tuple(_describe(a) if isinstance(a, BaseException) else a for a in record.args or ())
        message = str(record.msg) % args if args else str(record.msg)
    else:
        message = f"{record.name} reported something at {record.pathname}:{record.lineno}"
    if record.exc_info and (error := record.exc_info[1]):
        message += f"\n{''.join(traceback.format_tb(error.__traceback__))}{_describe(error)}"
    return message


def _describe(error: BaseException) -> str:
    cause = error.__cause__
    # Plugins word the SDK's errors.
    is_a_plugins = isinstance(error, Refusal) or type(error).__module__.startswith("memorax.sdk")
    if isinstance(error, MemoraxError) and not is_a_plugins:
        # Ours quote their cause after a colon.
        return f"{str(error).partition(': ')[0]}: {_describe(cause)}" if cause else str(error)
    name = type(error).__name__
    if isinstance(error, OSError) and error.errno:
        name += f" ({os.strerror(error.errno)})"
    elif isinstance(error, ImportError):
        name += f" ({error.name})"
    if frames := traceback.extract_tb(error.__traceback__):
        name += f" at {frames[-1].filename}:{frames[-1].lineno}"
    return f"{name}, from {_describe(cause)}" if cause else name
