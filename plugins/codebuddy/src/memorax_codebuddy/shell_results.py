"""Read a command's output and exit code from the result of a shell tool."""

import re

import attrs

from memorax import sdk

SHELL_TOOLS = ("Bash", "PowerShell")
_PREVIEW = re.compile(
    r"\A<persisted-output>\n.*?^Preview [^\n]*\n(.*?)(?:\n\.\.\.)?\n</persisted-output>",
    re.S | re.M,
)
_STREAMS = re.compile(
    r"(?:Command: .*?\n)?Stdout: (?P<out>.*?)(?:\nStderr: (?P<err>.*?))?"
    r"(?:\nExit Code: (?P<code>-?\d{1,10}|\(none\))\nSignal: (?P<signal>\S+).*)?",
    re.S,
)


@attrs.frozen(kw_only=True)
class _Shell:
    command: str = ""
    run_in_background: object = False


@attrs.frozen(kw_only=True)
class Outcome:
    """A hook's `tool_response`, which the transcript keeps as `rawResponse`."""

    code: int | None = attrs.field(default=None, alias="exitCode")
    interrupted: bool = False
    is_error: bool = False
    error: str = ""
    """What a failed command printed on stderr, or the whole result if that was nothing."""

    @classmethod
    def of(cls, response: object) -> "Outcome":
        return (sdk.shaped(response, cls) if isinstance(response, dict) else None) or cls()


def run_of(arguments: object, result: str, outcome: Outcome) -> sdk.ShellRun | None:
    """Without an exit code, the command was refused, killed or moved to the background."""
    shell = sdk.shaped(arguments, _Shell) or _Shell()
    if not shell.command or shell.run_in_background or outcome.interrupted:
        return None
    output = preview[1] if (preview := _PREVIEW.match(result)) else result
    code = outcome.code
    if parts := _STREAMS.fullmatch(output.removeprefix(f"Command: {shell.command}\n")):
        if parts["code"] == "(none)" or parts["signal"] not in (None, "(none)"):
            return None
        code = int(parts["code"]) if parts["code"] else code
        streams = (each for each in parts.group("out", "err") if each and each != "(empty)")
        output = "".join(each if each.endswith("\n") else f"{each}\n" for each in streams)
    if code is None:
        return None
    return sdk.ShellRun(command=shell.command, output=output, exit_code=code)
