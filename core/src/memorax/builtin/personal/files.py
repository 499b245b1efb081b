"""Read a text file within a size limit."""

from pathlib import Path

from memorax import sdk


def read_text(path: Path, max_bytes: int) -> str:
    """Raise `Unreadable` with the cause."""
    try:
        if not path.is_file():
            raise sdk.Unreadable("it is not a regular file")
        if path.stat().st_size > max_bytes:
            raise sdk.Unreadable(f"it is larger than {max_bytes // 1024} KiB")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise sdk.Unreadable("it is not UTF-8 text") from error
    except OSError as error:
        raise sdk.Unreadable(str(error.strerror)) from error
