"""Delete MemoraX's data from a home that may hold other things too."""

import contextlib
import re
import shutil
from pathlib import Path

from memorax.lifecycle import control
from memorax.settings.home import Home, read_note


def purge(home: Home) -> list[Path]:
    """Give what is left: all that has no name of ours, or was there before MemoraX."""
    root = Path(home.root)
    with control.one_at_a_time(home):
        control.stop(home)
        _remove_own(home, home.run, home.found, home.format)
    _remove_own(home)  # Windows deletes no lock that is held
    left = sorted(root.iterdir())
    with contextlib.suppress(OSError):  # it holds more, or is a link or a mount point
        root.rmdir()
    return left


def _remove_own(home: Home, *sparing: str) -> None:
    root = Path(home.root)
    ours = {Path(path).name for path in vars(home).values() if Path(path).parent == root}
    names = "|".join(map(re.escape, ours))
    # With the rotated log, and what a killed write leaves.
    own_name = re.compile(rf"{names}|{re.escape(Path(home.log).name)}\.\d|\.({names})\.\w{{8}}")
    found = {*read_note(home.found).split("/"), *(Path(path).name for path in sparing)}
    doomed = [p for p in root.iterdir() if own_name.fullmatch(p.name) and p.name not in found]
    # Without launchers no hook writes again; without the others, a second try would keep all.
    order = {home.launchers: -1, home.format: 1, home.found: 2}
    for path in sorted(doomed, key=lambda path: order.get(str(path), 0)):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
