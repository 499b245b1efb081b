"""Read the command that ran, and the files that were used, from a tool hook's payload.

The exit code is read from the end of the rollout. Where it is not there, the output decides.
"""

import re
from contextlib import suppress
from pathlib import Path

import attrs

from memorax import sdk
from memorax_codex import entries, shell_calls, steps

SHELL_TOOL, PATCH_TOOL = "Bash", "apply_patch"
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", re.MULTILINE)


@attrs.frozen
class _Input:
    command: str = ""


def patched_files(given: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_PATCHED_FILE.findall(_command(given))))


def command_run(
    given: object, response: object, record: Path | None, call: str | None
) -> tuple[sdk.ShellRun | None, tuple[str, ...]]:
    """Give the run and the files that it read. The payload lacks those and the exit code."""
    output = response if isinstance(response, str) else ""
    # Codex records no event of a command that its sandbox stopped, nor any in the legacy format.
    if not (record and call and (ran := _recorded(record, call))):
        return shell_calls.run_of(_command(given), output, None), ()
    # The payload of a command that was polled has only the output since the last poll.
    return ran.run, ran.files if ran.run and ran.run.exit_code == 0 else ()


def _command(given: object) -> str:
    with suppress(sdk.Unreadable):
        return sdk.structure(given, _Input).command
    return ""


def _recorded(record: Path, call: str) -> steps.Ran | None:
    with suppress(OSError, ValueError):
        for entry in entries.latest_naming(record, call.encode()):
            if isinstance(entry.step, steps.Ran) and entry.step.call == call:
                return entry.step
    return None
