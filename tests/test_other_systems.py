"""The logic for Windows and macOS, as far as Linux can run it."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memorax.lifecycle.windows_shell import command_line
from memorax.mcp.project import path_of
from memorax.settings import files

SCRIPTS = Path(__file__).parent.parent / "scripts"


def test_a_windows_hook_needs_no_quotes_where_there_are_short_names():
    argv = (
        r"C:\Program Files\Py\python.exe",
        "-I",
        r"C:\Users\Zoë O'Neil\memorax-hook.py",
        "claude",
    )
    short = {
        r"C:\Program Files\Py": r"C:\PROGRA~1\Py",
        r"C:\Users\Zoë O'Neil": r"C:\Users\ZOONEI~1",
    }

    line = command_line(argv, short.__getitem__)

    assert line == "C:/PROGRA~1/Py/python.exe -I C:/Users/ZOONEI~1/memorax-hook.py claude"


@pytest.mark.parametrize("folder", ["A B", "O'Neil", "R&D (x86)", "$HOME", "a`id`", "Zoë;"])
def test_without_short_names_git_bash_still_gets_the_path(folder):
    line = command_line(("printf", "%s", rf"C:\{folder}\memorax-hook.py"), str)

    assert (
        subprocess.check_output(["bash", "-c", line], text=True) == f"C:/{folder}/memorax-hook.py"
    )


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20Work", "c:/My Work"),
        ("file://server/share/a", "//server/share/a"),
        ("vscode-remote://ssh/a", ""),
    ],
)
def test_a_root_on_windows_is_a_drive_or_a_share(uri, path):
    assert path_of(uri, "nt") == path


def test_on_windows_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def while_open(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", while_open)
    files.write_atomically(tmp_path / "token", b"new")

    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"token": b"new"}


def test_on_macos_file_and_folder_are_flushed_from_the_drives_cache(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: asked.append(command))

    files.write_atomically(tmp_path / "turn", b"text")

    assert asked == [51, 51]


@pytest.mark.parametrize("has_another", [True, False])
def test_the_installer_turns_to_a_python_that_works_or_says_why_not(tmp_path, has_another):
    if has_another:
        (tmp_path / "python3.12").symlink_to(sys.executable)
    too_new = f"""import sys; sys.path.insert(0, {str(SCRIPTS)!r}); import platforms
sys.version_info, sys.argv = (3, 15), [{str(SCRIPTS / "install")!r}, "--help"]
platforms.use_a_python_that_works()"""

    where = {"env": {"PATH": str(tmp_path)}, "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", too_new], **where)

    assert "Python 3.11 to 3.14, not 3.15" in done.stdout + done.stderr
    assert ("usage: install" in done.stdout, not done.returncode) == (has_another, has_another)
