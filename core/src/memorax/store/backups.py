"""A backup is a zip file of the home's irreplaceable files, in the format that the home had."""

import contextlib
import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from memorax.settings.config import load_config
from memorax.settings.config_file import add_safeguards
from memorax.settings.errors import MemoraxError
from memorax.settings.files import replace, sync, write_file
from memorax.settings.home import CONNECTION, Home
from memorax.store.format import readable_format

KEPT_DAYS = 30
# The inbox comes first: what leaves it during a backup is in the store by then.
_JOINED = ("inbox", "config.toml")
_REPLACED = ("store", "scopes.json", "erasing.json", "imports", "general", "extensions", "format")
_LEFT_OUT = ("cache", CONNECTION)
_UNCLEARED = "uncleared"


def _files(home: Home, names: tuple[str, ...]) -> Iterator[Path]:
    for top in (Path(home.root, name) for name in names):
        if top.is_file():
            yield top
        for folder, subfolders, files in os.walk(top):
            if Path(folder).parent == Path(home.extensions):
                subfolders[:] = set(subfolders).difference(_LEFT_OUT)
            yield from (Path(folder, name) for name in files)


def write_backup(home: Home, path: Path) -> None:
    """Nothing may write to the store meanwhile. The file appears whole, or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".memorax-") as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                for each in _files(home, (*_JOINED, *_REPLACED)):
                    with contextlib.suppress(FileNotFoundError):
                        archive.write(each, each.relative_to(home.root).as_posix())
            file.flush()
            sync(file.fileno())
        replace(draft, path)


def back_up_before(home: Home, occasion: str) -> Path:
    Path(home.backups).mkdir(mode=0o700, exist_ok=True)
    path = Path(home.backups, f"{time.strftime('%Y%m%d-%H%M%S')}-before-{occasion}.zip")
    if not path.exists():
        write_backup(home, path)
    return path


def automatic_backups(home: Home) -> list[Path]:
    """With the drafts that a crash left behind."""
    folder = Path(home.backups)
    return sorted([*folder.glob("*-before-*.zip"), *folder.glob(".memorax-*/draft")])


def remove_automatic_backups(home: Home, *, older_than_days: float = 0) -> None:
    if not older_than_days:
        shutil.rmtree(home.unpacking, ignore_errors=True)  # what a killed restore left
    for path in automatic_backups(home):
        if not older_than_days or time.time() - path.stat().st_mtime > older_than_days * 86400:
            path.unlink()


def stage_restore(home: Home, path: Path) -> None:
    """Check a backup and unpack it, for the next backend to put in place."""
    staged = Path(home.unpacking)
    shutil.rmtree(staged, ignore_errors=True)
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if _is_ours(name)]
            if "format" not in names or not any(name.startswith("store/") for name in names):
                raise zipfile.BadZipFile("it holds no store")
            readable_format(archive.read("format").decode(errors="replace").strip(), str(path))
            for name in names:
                write_file(staged / name, archive.read(name))
        if os.path.exists(home.config):
            add_safeguards(home, load_config(Home(home.unpacking)))
        (staged / _UNCLEARED).touch()
        shutil.rmtree(home.restoring, ignore_errors=True)
        staged.rename(home.restoring)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise MemoraxError(
            f"{path} is no whole MemoraX backup ({error}). Nothing was changed.",
            "give a file that `memorax backup` wrote; `memorax import` reads an export.",
        ) from error
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _is_ours(name: str) -> bool:
    parts = PurePosixPath(name.replace("\\", "/")).parts
    is_file_inside = bool(parts) and ".." not in parts and not name.endswith("/")
    return is_file_inside and parts[0] in (*_JOINED, *_REPLACED)


def finish_restore(home: Home) -> None:
    """Put a staged backup in place. Only the lock's holder may; after a crash it goes on."""
    staged = Home(home.restoring)
    if not os.path.isdir(staged.root):
        return
    if (uncleared := Path(staged.root, _UNCLEARED)).exists():
        if os.path.isdir(home.store):
            back_up_before(home, "restore")
        for path in _files(home, _REPLACED):
            path.unlink()
        connections = map(str, Path(home.extensions).glob(f"*/{CONNECTION}"))
        for folder in filter(os.path.isdir, (home.store, home.trace, *connections)):
            shutil.rmtree(folder)
        uncleared.unlink()
    # Today's settings stay: an older file could lack a rule that keeps a project private.
    for path in _files(staged, (*_JOINED, *_REPLACED)):
        if not (target := Path(home.root, path.relative_to(staged.root))).exists():
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.replace(target)
    shutil.rmtree(staged.root)
