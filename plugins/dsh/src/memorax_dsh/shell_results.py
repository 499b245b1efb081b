"""Read a command's output and exit code from the text that DSH's shell tools give the model."""

import re

from memorax import sdk

_SPILL_NOTICE = re.compile(r"\n\n\([^\n]* Full formatted result stored at: [^\n]*\)\Z")
_SHELL_RESET = re.compile(r"\nThe persistent \w+ shell was reset;[^\n]*\Z")
_EXIT = re.compile(r"^\[(?:exit code:|shell exited: code) (-?\d{1,10})\]\Z", re.M)
_NOT_ENDED = re.compile(
    r"\Astarted background job \S+\Z|\AYour command timed out after "
    r"|^\[(?:timed out after \d+ms|(?:shell )?killed by signal: \w+|shell exited)\]\Z",
    re.M,
)
_FRAMING = re.compile(
    r"\A\(no output\)$\n?|^\[(?:stderr|sandbox: [^\n]*|output truncated; [^\n]*)\]$\n?"
    r"|<response clipped><NOTE>[^\n]*</NOTE>",
    re.M,
)


def run_of(command: str, result: str) -> sdk.ShellRun | None:
    """A result without a status is a success: DSH states only the other exit codes."""
    text = _SHELL_RESET.sub("", _SPILL_NOTICE.sub("", result))
    status = _EXIT.search(text)
    output = text[: status.start()] if status else text
    if _NOT_ENDED.search(output.rstrip("\n")):
        return None
    code = int(status[1]) if status else 0
    return sdk.ShellRun(command=command, output=_FRAMING.sub("", output), exit_code=code)
