"""Replace the installation, with hooks on a standby until the new one has proved itself."""

import importlib
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import attrs

from memorax.connection import launch
from memorax.lifecycle import control
from memorax.lifecycle.origin import Origin
from memorax.lifecycle.standby import Standby, remove_unused
from memorax.plugins.discovery import discover
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note
from memorax.store.format import FORMAT_VERSION

_STEPS = "memorax.lifecycle.update_steps"
_COMMAND_SECONDS = 1800
_START_SECONDS = 120
_LINES_SHOWN = 12


@attrs.frozen
class _Record:
    """On disk for as long as the installation cannot be trusted."""

    python: str
    standby: Standby
    format: int
    """The newest that the standby can read."""


@attrs.frozen
class Updater:
    """Needs the turn that `control.one_at_a_time` gives."""

    home: Home
    turn: int
    say: Callable[[str], None]

    def update(self, origin: Origin) -> str:
        """Give the version that is now installed. A failure is recovered from."""
        plugins = [plugin.name for plugin in discover().found if not plugin.error]
        self.say("Making a standby copy for the hooks.")
        try:
            record = _Record(sys.executable, Standby.create(self.home), FORMAT_VERSION)
            self._step(record.standby.python, "load", *plugins)
            write_atomically(Path(self.home.updating), codec.encode(record))
            version = self._replace(record, origin, plugins)
        finally:
            if not self.recover():
                remove_unused(self.home)
        Path(self.home.update_failure).unlink(missing_ok=True)
        return version

    def recover(self) -> bool:
        """Undo an unfinished update, or finish it if need be. Gives whether there was one."""
        if not (text := read_note(self.home.updating)):
            return False
        hint = "delete that file, install MemoraX again, and run `memorax setup`."
        record = codec.decode(text, _Record, self.home.updating, hint)
        control.end_backend(self.home)  # it may be about to migrate the store
        if int(read_note(self.home.format) or 0) > record.format:
            self.say("The new version has migrated the store already, so it stays.")
        else:
            self.say("Putting back the version from before the update.")
            self._switch_to(record.standby.python)
            record.standby.restore()
            importlib.invalidate_caches()
        self._switch_to(record.python)
        self._finish(record)
        remove_unused(self.home)
        self._start_in_background()
        return True

    def _replace(self, record: _Record, origin: Origin, plugins: list[str]) -> str:
        self._switch_to(record.standby.python)
        self._start_in_background()
        self.say(f"Installing from {origin.source}.")
        for command in origin.commands:
            self._run("the installer failed", command, origin.environment)
        self.say("Trying the new version.")
        version = self._step(record.python, "prove", str(record.standby.folder), *plugins)
        self._switch_to(record.python)
        if not os.path.exists(self.home.stopped):
            launch.wait_until_ready(self.home, launch.spawn(self.home), _START_SECONDS)
        self._finish(record)
        return version

    def _finish(self, record: _Record) -> None:
        if notes := self._step(record.python, "refresh"):
            self.say(notes)
        os.remove(self.home.updating)
        Path(self.home.recovery_tried).unlink(missing_ok=True)

    def _switch_to(self, python: str) -> None:
        """Hooks queue their events while no backend runs, so none is lost."""
        self._step(python, "adopt")
        control.end_backend(self.home)
        Path(self.home.failure).unlink(missing_ok=True)

    def _start_in_background(self) -> None:
        """Without waiting: a fault that keeps the old backend down must not stop an update."""
        if not os.path.exists(self.home.stopped):
            launch.spawn(self.home)

    def _step(self, python: str, step: str, *arguments: str) -> str:
        command = [python, "-E", "-P", "-m", _STEPS, step, self.home.root, *arguments]
        return self._run(f"the update failed at the step `{step}`", command, {})

    def _run(self, failure: str, command: Sequence[str], environment: Mapping[str, str]) -> str:
        hint = "mend that, then run `memorax update` again. Hooks go on working."
        try:
            done = subprocess.run(
                command,
                cwd=self.home.root,
                env={**os.environ, **environment},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_COMMAND_SECONDS,
                # An installer that outlives us keeps the turn, so no recovery works against it.
                pass_fds=[self.turn] if os.name == "posix" else [],
            )
        except subprocess.TimeoutExpired as error:
            raise MemoraxError(f"{failure}: it took over {error.timeout:.0f} s.", hint) from error
        if done.returncode:
            lines = (done.stderr or done.stdout).strip().splitlines()[-_LINES_SHOWN:]
            raise MemoraxError("\n".join([f"{failure}:", *lines]), hint)
        return done.stdout.strip()
