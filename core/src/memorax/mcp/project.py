"""The folder that a tool call is about. A host may start the server anywhere."""

import contextlib
import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memorax.settings.errors import MemoraxError


def folder_among(roots: object) -> str:
    """The user's choice, else a root: the one that the server was started in, or the first."""
    if chosen := os.environ.get("MEMORAX_PROJECT"):
        if not os.path.isdir(folder := os.path.abspath(os.path.expanduser(chosen))):
            raise MemoraxError(f"MEMORAX_PROJECT names {chosen}, which is not a folder.")
        return folder
    named = (
        (root.get("uri") for root in roots if isinstance(root, dict))
        if isinstance(roots, list)
        else ()
    )
    folders = [Path(path).resolve() for path in map(path_of, named) if os.path.isdir(path)]
    with contextlib.suppress(FileNotFoundError):  # the folder that it was started in is gone
        if not folders or any(map(Path.cwd().is_relative_to, folders)):
            return os.getcwd()
    return str(folders[0] if folders else Path.home())


def path_of(uri: object, system: str = os.name) -> str:
    """Give "" for what is no file's address. `urllib.request` would double this process."""
    try:
        address = urlsplit(str(uri))
    except ValueError:
        return ""
    path = unquote(address.path, errors="surrogateescape") * (address.scheme == "file")
    if system == "nt" and address.netloc not in ("", "localhost"):
        return path and f"//{address.netloc}{path}"
    return path[1:] if system == "nt" and path[2:3] == ":" else path
