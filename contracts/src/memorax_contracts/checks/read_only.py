"""Check that a plugin writes no file."""

import contextlib
from collections.abc import Iterator

from memorax import sdk
from memorax_contracts.breach import Breach
from memorax_contracts.checks.edits import runtime_for
from memorax_contracts.home import Home
from memorax_contracts.trial import Trial

_FIX = "plugins keep no files. Carry state in an event's `clue`, and make changes through an Edit."


def read_only(trial: Trial) -> None:
    """No hook changes the home or the project, scope recognition included."""
    adapter, home = trial.adapter, trial.home
    if written := [str(path) for path in home.path.rglob("*") if path != home.project]:
        raise Breach(f"loading the plugins wrote {', '.join(written)}.", _FIX)
    with _unchanged(home, "memorax_integration"):
        adapter.integration(runtime_for(home, adapter))
    with _unchanged(home, "memorax_diagnose"):
        adapter.diagnose()
    with _unchanged(home, "memorax_reply"):
        adapter.reply(sdk.Reply(context="context", notice="notice"))
    for replay in trial.replays():
        if written := home.changed_since(replay.sample.files):
            raise Breach(f"the hooks of {replay} changed {', '.join(written)}.", _FIX)
        folders = {replay.folder_of(step.session) or home.project for step in replay.steps}
        with _unchanged(home, "memorax_recognize_scope"):
            for folder in folders | {home.path, home.project, home.path / "gone"}:
                if not isinstance(workspace := adapter.workspace(folder), sdk.Workspace):
                    raise Breach(
                        f"memorax_recognize_scope gave {workspace!r} for {folder}.",
                        "return a Workspace or None.",
                    )
        with _unchanged(home, "memorax_sessions or memorax_history"):
            for session in adapter.sessions(replay.sample.record):
                if isinstance(session, sdk.PastSession):
                    adapter.history(session)


@contextlib.contextmanager
def _unchanged(home: Home, hook: str) -> Iterator[None]:
    files, entries = home.files(), set(home.path.rglob("*"))
    yield
    written = home.changed_since(files) or sorted(map(str, entries ^ set(home.path.rglob("*"))))
    if written:
        raise Breach(f"{hook} changed {', '.join(written)}.", _FIX)
