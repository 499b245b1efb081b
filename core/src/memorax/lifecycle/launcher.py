"""The files in the home that clients run. Their paths outlive every update of MemoraX."""

import functools
import os
import shlex
import sys
from pathlib import Path

import memorax
from memorax import sdk
from memorax.lifecycle.windows_shell import command_line
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note

MARKER = "memorax-hook"
# Isolated from the user's project, and without `site`, which is a third of a bare start.
_FLAGS = ("-I", "-S")

_PYTHON_LAUNCHER = """\
# Written by `memorax setup`.
import sys

sys.path.append({packages!r})
if sys.argv[1:] == ["--recover"]:
    import os
    import site

    site.main()
    os.environ["MEMORAX_HOME"] = {home!r}
    from memorax.cli.main import memorax

    memorax(["update", "--recover"])
try:
    if sys.argv[1] == "--mcp":
        import site

        site.main()
        from memorax.mcp.server import run
    else:
        from memorax.hook.relay import run
except Exception:  # MemoraX was removed, or is being replaced; the agent must not notice
    sys.exit(0)
run({home!r}, sys.argv[-1])
"""
_SHELL_LAUNCHER = """\
#!/bin/sh
# Written by `memorax setup`.
[ -x {python} ] && [ -f {script} ] && exec {python} {flags} {script} "$@"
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


def launcher_argv(home: Home) -> tuple[str, ...]:
    if os.name == "nt":
        return (sys.executable, *_FLAGS, str(_script(home)))
    return (str(Path(home.launchers, MARKER)),)


def runtime_for(home: Home, client: sdk.Client) -> sdk.HookRuntime:
    launcher = launcher_argv(home)
    if os.name == "nt":
        command = command_line((*launcher, client.id))
    else:
        command = f"{shlex.join([*launcher, client.id])} 2>/dev/null || true"
    return sdk.HookRuntime(
        argv=(*launcher, client.id),
        shell_command=command,
        marker=MARKER,
        folder=Path(home.launchers, client.id),
        mcp_argv=(*launcher, "--mcp", client.id),
        skill=_skill(),
    )


def _files(home: Home) -> dict[Path, bytes]:
    packages = str(Path(memorax.__file__).parent.parent)
    shell = _SHELL_LAUNCHER.format(
        python=shlex.quote(sys.executable),
        flags=shlex.join(_FLAGS),
        script=shlex.quote(str(_script(home))),
    )
    return {
        Path(home.python): sys.executable.encode(),
        _script(home): _PYTHON_LAUNCHER.format(packages=packages, home=home.root).encode(),
        Path(home.launchers, MARKER): os.fsencode(shell),
    }


def install_launcher(home: Home) -> None:
    """Have hooks run this installation of MemoraX."""
    Path(home.launchers).mkdir(mode=0o700, exist_ok=True)
    for path, content in _files(home).items():
        write_atomically(path, content, mode=0o700 if path.name == MARKER else 0o600)


def launcher_finding(home: Home) -> sdk.Finding | None:
    files = _files(home)
    if not (all(map(Path.is_file, files)) and os.access(Path(home.launchers, MARKER), os.X_OK)):
        problem = f"the launcher in {home.launchers} is missing, so hooks do nothing."
    elif not _is_this_python(read_note(home.python)) or (
        _script(home).read_bytes() != files[_script(home)]
    ):
        problem = f"the launcher in {home.launchers} is outdated, or runs another installation."
    else:
        return None
    return sdk.Finding(problem=problem, hint="run `memorax setup`.")


def _is_this_python(path: str) -> bool:
    # An environment has several names for it, such as python and python3.
    return os.path.exists(path) and Path(path).parent.samefile(Path(sys.executable).parent)
