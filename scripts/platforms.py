"""Where the pinned dependencies have wheels. `nox -s platforms` holds this to the registry.

The installer reads this before it has chosen a Python, so it keeps to what 3.8 knows.
"""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
import sysconfig

PYTHONS = ("3.14", "3.13", "3.12", "3.11")
_FIRST_MACOS, _FIRST_GLIBC = 13, (2, 28)
_PROBE = "import sys; sys.path.insert(0, sys.argv[1]); import platforms; exit(platforms.obstacle())"


def obstacle_on(system: str, machine: str, release: tuple[int, ...], python: str) -> str | None:
    """`release` is that of macOS or of glibc."""
    is_arm = machine.lower() in ("arm64", "aarch64")
    if system == "darwin" and not is_arm:
        return "LanceDB has no build for Intel Macs. On Apple silicon, use a Python for arm64."
    if system == "darwin" and release < (_FIRST_MACOS,):
        return f"ONNX Runtime has no build for macOS before {_FIRST_MACOS}."
    if system == "win32" and machine.lower() != "amd64":
        return "LanceDB has only an x64 build for Windows. Use a Python for x64."
    if system == "linux" and (release < _FIRST_GLIBC or not (is_arm or machine == "x86_64")):
        return "LanceDB needs a 64-bit Linux with glibc 2.28 or later."
    pythons = PYTHONS[1:] if system == "darwin" and release < (14,) else PYTHONS
    if python not in pythons:
        return (
            f"its dependencies have builds for Python {pythons[-1]} to {pythons[0]}, not {python}."
        )
    return None


def obstacle() -> str | None:
    release = platform.mac_ver()[0] if sys.platform == "darwin" else platform.libc_ver()[1]
    numbers = tuple(int(part) for part in release.split(".") if part.isdigit())
    # On Windows, `machine` names the processor even if this Python is emulated.
    is_windows = sys.platform == "win32"
    machine = sysconfig.get_platform().rpartition("-")[2] if is_windows else platform.machine()
    return obstacle_on(sys.platform, machine, numbers, "{}.{}".format(*sys.version_info))


def use_a_python_that_works() -> None:
    """Run this script again with another Python if need be, or say why none will do."""
    if not (problem := obstacle()):
        return
    for version in PYTHONS:
        for command in ([f"python{version}"], ["py", f"-{version}-64"]):
            probe = [*command, "-c", _PROBE, os.path.dirname(os.path.abspath(__file__))]
            if (
                shutil.which(command[0])
                and not subprocess.run(probe, capture_output=True).returncode
            ):
                print(f"Using Python {version}, since {problem}", flush=True)
                sys.exit(subprocess.call([*command, *sys.argv]))
    sys.exit(f"error: MemoraX cannot be installed: {problem} Nothing was changed.")
