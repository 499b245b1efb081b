"""A scratch home, so that no plugin under test meets the real one."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import attrs


@attrs.frozen
class Home:
    path: Path

    @property
    def project(self) -> Path:
        return self.path / "project"

    @property
    def sample(self) -> Path:
        return self.path / "sample"

    def localize(self, data: bytes) -> bytes:
        """Put this home where a sample says `/home/dev`. Binary files stay as they are."""
        return data if b"\0" in data else data.replace(b"/home/dev", self.path.as_posix().encode())

    def reset(self) -> None:
        for entry in self.path.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        self.project.mkdir()

    def write(self, files: dict[Path, bytes]) -> None:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def changed_since(self, before: dict[Path, bytes]) -> list[str]:
        now = self.files()
        return sorted(str(path) for path in before | now if before.get(path) != now.get(path))


@contextlib.contextmanager
def scratch_home() -> Iterator[Home]:
    """Make it the home and the current folder, and hide every variable that could lead out."""
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve())
        environment = {"HOME": str(home.path), "PATH": os.defpath}
        if os.name == "nt":
            environment |= {
                "SYSTEMROOT": os.environ["SYSTEMROOT"],
                "USERPROFILE": str(home.path),
                "APPDATA": str(home.path / "AppData" / "Roaming"),
                "LOCALAPPDATA": str(home.path / "AppData" / "Local"),
            }
        with mock.patch.dict(os.environ, environment, clear=True), contextlib.chdir(home.path):
            home.reset()
            yield home
