"""Watch a work tree for changes, so that a question seldom waits for the parser."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Collection
from pathlib import Path

import watchfiles

from memorax_code.parser import language_of

_QUIET_MILLISECONDS = 200
logger = logging.getLogger(__name__)


class Watch:
    """Calls `on_change` in a thread of its own. Questions do not depend on it."""

    def __init__(self, root: Path, on_change: Callable[[], None]) -> None:
        self._root, self._on_change = root, on_change
        self._paths: set[Path] = set()
        self._stop = threading.Event()

    def cover(self, folders: Collection[str]) -> None:
        # Linux pays for each folder, so there a recursive watch would pay for node_modules too.
        recursive = sys.platform != "linux"
        paths = {self._root} if recursive else {self._root / folder for folder in folders}
        if paths != self._paths:
            self.close()
            self._paths, self._stop = paths, threading.Event()
            arguments = (paths, recursive, self._stop)
            threading.Thread(target=self._run, args=arguments, daemon=True).start()

    def close(self) -> None:
        self._stop.set()

    def _run(self, paths: set[Path], recursive: bool, stop: threading.Event) -> None:
        try:
            for _ in watchfiles.watch(
                *paths,
                watch_filter=_may_matter,
                step=_QUIET_MILLISECONDS,
                stop_event=stop,
                recursive=recursive,
                ignore_permission_denied=True,
            ):
                self._on_change()
        except (OSError, RuntimeError) as error:
            logger.warning("%s is not watched: %s", self._root, error)


def _may_matter(change: watchfiles.Change, path: str) -> bool:
    return bool(language_of(path)) or not os.path.splitext(path)[1]
