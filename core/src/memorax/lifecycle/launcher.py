"""The files in the home that clients run. Their paths outlive every update of MemoraX."""

import functools
import os
import shlex
import subprocess
import sys
from pathlib import Path

import memorax
from memorax import sdk
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

MARKER = "memorax-hook"
# Isolated from the user's project, and without `site`, which is a third of a bare start.
_FLAGS = ("-I", "-S")

_PYTHON_LAUNCHER = """\
# Written by `memorax setup`.
import sys

sys.path.append({packages!r})
try:
    if sys.argv[1] == "--mcp":
        import site

        site.main()
        from memorax.mcp.server import run
    else:
        from memorax.hook.relay import run
except ImportError:  # MemoraX was removed; the agent must not notice
    sys.exit(0)
run({home!r}, sys.argv[-1])
"""
_SHELL_LAUNCHER = """\
#!/bin/sh
# Written by `memorax setup`.
[ -x {python} ] && exec {python} {arguments} "$@"
exit 0
"""


def _script(home: Home) -> Path:
    return Path(home.launchers, f"{MARKER}.py")


@functools.cache
def _skill() -> dict[str, str]:
    # A wheel holds the Skill; in a checkout, its one source is at the top.
    package = Path(memorax.__file__).parent
    folder = package / "skill" if (package / "skill").is_dir() else package.parents[2] / "skill"
    pages = sorted(folder.rglob("*.md"))
    return {page.relative_to(folder).as_posix(): page.read_text("utf-8") for page in pages}


def runtime_for(home: Home, client: sdk.Client) -> sdk.HookRuntime:
    launcher: tuple[str, ...]
    if os.name == "nt":
        launcher = (sys.executable, *_FLAGS, str(_script(home)))
        command = subprocess.list2cmdline(p.replace("\\", "/") for p in (*launcher, client.id))
    else:
        launcher = (str(Path(home.launchers, MARKER)),)
        command = f"{shlex.join([*launcher, client.id])} 2>/dev/null || true"
    return sdk.HookRuntime(
        argv=(*launcher, client.id),
        shell_command=command,
        marker=MARKER,
        folder=Path(home.launchers, client.id),
        mcp_argv=(*launcher, "--mcp", client.id),
        skill=_skill(),
    )


def install_launcher(home: Home) -> None:
    Path(home.launchers).mkdir(mode=0o700, exist_ok=True)
    packages = str(Path(memorax.__file__).parent.parent)
    python = _PYTHON_LAUNCHER.format(packages=packages, home=home.root)
    write_atomically(_script(home), python.encode())
    shell = _SHELL_LAUNCHER.format(
        python=shlex.quote(sys.executable), arguments=shlex.join([*_FLAGS, str(_script(home))])
    )
    write_atomically(Path(home.launchers, MARKER), os.fsencode(shell), mode=0o700)
