"""The commands and edits of one turn, in order, each once though Codex may record it twice."""

from collections.abc import Hashable

import attrs

from memorax import sdk
from memorax_codex import shell_calls, steps


@attrs.frozen
class _Launch:
    call: str | None
    command: str
    output: str = ""


@attrs.define
class WorkLog:
    _done: dict[Hashable, sdk.ShellRun | steps.Edited | steps.Patched | None] = attrs.field(
        factory=dict
    )
    """None for a command that did not come to its own end."""
    _awaited: dict[str | None, steps.ShellCall] = attrs.field(factory=dict)
    _running: dict[str | None, _Launch] = attrs.field(factory=dict)
    """By the id of the process."""
    _scripts: dict[str, str | None] = attrs.field(factory=dict)
    """By command, the scripts whose event may yet come. It has an id of its own."""

    def take(self, step: steps.Step) -> None:
        match step:
            case steps.Called(call, shell=shell):
                self._call(call, shell)
            case steps.Returned(call, text) if call in self._awaited:
                self._return(call, self._awaited.pop(call), text)
            case steps.Ran(call, command, run):
                self._done[self._scripts.pop(command, call) or len(self._done)] = run
            case steps.Edited() | steps.Patched():
                self._done[len(self._done)] = step

    def in_order(self) -> tuple[sdk.ShellRun | sdk.FileEdit, ...]:
        has_events = any(isinstance(each, steps.Edited) for each in self._done.values())
        found: list[sdk.ShellRun | sdk.FileEdit] = []
        for done in self._done.values():
            if isinstance(done, sdk.ShellRun):
                found.append(done)
            elif done and isinstance(done, steps.Edited) == has_events:
                found += (sdk.FileEdit(path=path) for path in done.files)
        return tuple(found)

    def _call(self, call: str | None, shell: steps.ShellCall | None) -> None:
        # A command that the sandbox stopped gets no event, and must not take that of its retry.
        self._scripts = {line: id_ for line, id_ in self._scripts.items() if id_ not in self._done}
        if shell:
            self._awaited[call] = shell
            if shell.is_scripted and shell.command:
                self._scripts[shell.command] = call

    def _return(self, call: str | None, shell: steps.ShellCall, text: str) -> None:
        launch = _Launch(call, shell.command) if shell.command else None
        launch = launch or self._running.pop(shell.process, None)
        if not launch or not (result := shell_calls.result(shell, text)):
            return
        output = launch.output + shell_calls.without_cut_notice(result.output)
        if result.process and result.exit_code is None:
            self._running[result.process] = attrs.evolve(launch, output=output)
            return
        run = shell_calls.run_of(launch.command, output, result.exit_code)
        # An event has more of the output, but only the model is told of a timeout.
        if launch.call not in self._done or run is None:
            self._done[launch.call] = run
