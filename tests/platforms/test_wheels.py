"""Resolve the pinned dependencies for other machines, with wheels alone."""

import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from scripts.platforms import PYTHONS, obstacle_on

ROOT = Path(__file__).parents[2]
TARGETS = [
    ("x86_64-manylinux_2_28", "linux", "x86_64", (2, 28)),
    ("aarch64-manylinux_2_28", "linux", "aarch64", (2, 28)),
    ("x86_64-pc-windows-msvc", "win32", "amd64", ()),
    ("aarch64-pc-windows-msvc", "win32", "arm64", ()),
    ("x86_64-apple-darwin", "darwin", "x86_64", (15,)),
    *(("aarch64-apple-darwin", "darwin", "arm64", (release,)) for release in (13, 14, 15)),
]


def requirements():
    files = [ROOT / "core/pyproject.toml", *ROOT.glob("[pe]*s/*/pyproject.toml")]
    projects = (tomllib.loads(file.read_text())["project"] for file in files)
    wanted = {each for project in projects for each in project["dependencies"]}
    return "\n".join(each for each in wanted if not each.startswith("memorax-"))


@pytest.mark.parametrize("python", [*PYTHONS, "3.15"])
@pytest.mark.parametrize(("target", "system", "machine", "release"), TARGETS, ids=str)
def test_the_installer_accepts_just_the_machines_that_have_wheels(
    target, system, machine, release, python
):
    command = ["uv", "pip", "compile", "-", "--only-binary=:all:", "--constraint=constraints.txt"]
    command += [f"--python-platform={target}", f"--python-version={python}"]
    macos = {"MACOSX_DEPLOYMENT_TARGET": f"{release[0]}.0"} if system == "darwin" else {}
    where = {"cwd": ROOT, "env": os.environ | macos, "capture_output": True, "text": True}

    done = subprocess.run(command, input=requirements(), **where)

    assert bool(done.returncode) == bool(obstacle_on(system, machine, release, python)), done.stderr
    chosen = {line.partition("==")[0] for line in done.stdout.splitlines() if "==" in line}
    pinned = {
        line.partition("==")[0] for line in (ROOT / "constraints.txt").read_text().splitlines()
    }
    assert chosen <= pinned
