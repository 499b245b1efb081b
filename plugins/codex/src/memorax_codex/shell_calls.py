"""Read shell commands from tool calls, and their results without Codex's framing."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PureWindowsPath

import attrs

from memorax import sdk
from memorax_codex import steps

_SHELL_TOOLS = ("shell", "container.exec", "shell_command", "exec_command")
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd")
_SCRIPT_FLAGS = ("-c", "-lc", "-command", "/c")
_DEFAULT_WAIT_MS = 10_000
_SIGINT_EXIT = 130
_PATCH_COMMAND = re.compile(r"\s*(?:cd [^\n]*&& *)?apply_?patch\b")
_FRAME = re.compile(
    r"(?:Chunk ID: .*\n)?(?:Exit code: (?P<code>-?\d{1,10})\n)?Wall time: .*\n"
    r"(?:Process exited with code (?P<exited>-?\d{1,10})\n)?"
    r"(?:Process running with session ID (?P<process>\d+)\n)?"
    r"(?:(?:Original token count|Total output lines): \d+\n)?Output:\n?"
)
_SCRIPT_FRAME = re.compile(r"Script completed\nWall time:? (\d+(?:\.\d+)?) seconds\nOutput:\n")
_CUT_NOTICE = re.compile(r"\A(?:Warning: truncated output .*\n)?Total output lines: \d+\n\n")
# Only a script that makes one call and prints its result proves whose output that is.
_SCRIPT = re.compile(
    r"text\(await tools\.(?P<tool>\w+)\((?P<given>\{.*\})\)\);?"
    r"|(?:const|let) (?P<name>\w+) = await tools\.(?P<named_tool>\w+)\((?P<named_given>\{.*\})\);?"
    r"\s*text\((?:(?P=name)|JSON\.stringify\((?P=name)\)|(?P=name)(?P<bare>\.output))\);?",
    re.DOTALL,
)
_STRING_OR_KEY = re.compile(r'"(?:[^"\\]|\\.)*"|\b([A-Za-z_]\w*)(?=\s*:)')


@attrs.frozen
class _Arguments:
    cmd: str = ""
    command: object = None
    session_id: object = None
    yield_time_ms: int | None = None


@attrs.frozen
class _Metadata:
    exit_code: int | None = None


@attrs.frozen
class _Result:
    output: str
    metadata: _Metadata = attrs.field(factory=_Metadata)
    exit_code: int | None = None
    session_id: object = None


@attrs.frozen
class Result:
    output: str
    exit_code: int | None = None
    process: str | None = None
    """The id by which the model can poll the command, if it is still running."""


def read(tool: str | None, given: object) -> steps.ShellCall | None:
    """The model wrote the arguments, so they may be anything."""
    with suppress(sdk.Unreadable):
        if tool == "exec":
            return _scripted(given) if isinstance(given, str) else None
        if tool in (*_SHELL_TOOLS, "write_stdin"):
            return _call(tool, _arguments(given))
    return None


def result(call: steps.ShellCall, text: str) -> Result | None:
    """None for Codex's own words: a refusal, an interruption, or a command that did not start."""
    if call.is_scripted:
        if not (script := _SCRIPT_FRAME.match(text)):
            return None
        text = text[script.end() :]
        if call.bare_wait_ms is not None:
            # Only a return before the wait was over proves that the command ended.
            return Result(text) if float(script[1]) * 1000 < call.bare_wait_ms else None
    if frame := _FRAME.match(text):
        code = frame["code"] or frame["exited"]
        if code or frame["process"]:
            return Result(text[frame.end() :], int(code) if code else None, frame["process"])
    with suppress(sdk.Unreadable):
        found = sdk.parse_json(text, _Result)
        for exit_code in (found.exit_code, found.metadata.exit_code):
            if exit_code is not None:
                return Result(found.output, exit_code)
        if found.session_id is not None:
            return Result(found.output, process=str(found.session_id))
    return None


def command_of(given: object) -> str:
    """Give the command as the model wrote it, from a line or from the words that Codex ran."""
    if not isinstance(given, Sequence) or isinstance(given, str):
        return given if isinstance(given, str) else ""
    words = [str(word) for word in given]
    is_wrapped = (
        len(words) > 2
        and PureWindowsPath(words[0]).stem.lower() in _SHELLS
        and words[-2].lower() in _SCRIPT_FLAGS
        and all(word.startswith(("-", "/")) for word in words[1:-2])
    )
    return words[-1] if is_wrapped else shlex.join(words)


def run_of(command: str, output: str, exit_code: int | None) -> sdk.ShellRun | None:
    """None unless the command came to its own end. Codex gives -1 to one that it killed."""
    output = without_cut_notice(output)
    is_killed = exit_code is not None and (exit_code < 0 or exit_code == _SIGINT_EXIT)
    if is_killed or output.startswith("command timed out after "):
        return None
    # Codex takes a patch out of the shell's hands, so that is an edit.
    if not command.strip() or _PATCH_COMMAND.match(command):
        return None
    return sdk.ShellRun(command=command, output=output, exit_code=exit_code)


def without_cut_notice(output: str) -> str:
    return _CUT_NOTICE.sub("", output)


def _arguments(given: object) -> _Arguments:
    if isinstance(given, str):
        return sdk.parse_json(given, _Arguments)
    return sdk.structure(given, _Arguments)


def _call(tool: str | None, arguments: _Arguments) -> steps.ShellCall | None:
    if tool == "write_stdin":
        return steps.ShellCall(process=str(arguments.session_id))
    command = arguments.cmd or command_of(arguments.command)
    return steps.ShellCall(command) if command and tool in _SHELL_TOOLS else None


def _scripted(source: str) -> steps.ShellCall | None:
    if not (script := _SCRIPT.fullmatch(source.strip())):
        return None
    literal = script["given"] or script["named_given"]
    arguments = _arguments(_STRING_OR_KEY.sub(lambda m: f'"{m[1]}"' if m[1] else m[0], literal))
    call = _call(script["tool"] or script["named_tool"], arguments)
    wait = (arguments.yield_time_ms or _DEFAULT_WAIT_MS) if script["bare"] else None
    return call and attrs.evolve(call, is_scripted=True, bare_wait_ms=wait)
