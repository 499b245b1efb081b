"""What Copilot's own tools were given and what they answered, for hooks and the record alike."""

import re

import attrs

from memorax import sdk

SHELL_TOOLS = ("bash", "powershell")
FILE_TOOLS = ("view", "create", "edit", "str_replace_editor", "apply_patch")
SEARCH_TOOLS = ("grep", "rg", "glob")

_SHELL = re.compile(r"shellId: ([^\s>]+)")
_EXIT = re.compile(r"(?m)^<shellId: \S+ completed with exit code (-?\d+)>")
_PATCHED = re.compile(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$")


@attrs.frozen(kw_only=True)
class Arguments:
    command: str = ""
    shell: str = attrs.field(default="", alias="shellId")
    path: str = ""
    paths: object = None
    patch: str = attrs.field(default="", alias="input")

    @classmethod
    def of(cls, given: object) -> "Arguments":
        """A patch comes as bare text."""
        return sdk.shaped(given, cls) or cls(input=given if isinstance(given, str) else "")

    @property
    def files(self) -> tuple[str, ...]:
        paths = self.paths if isinstance(self.paths, list) else [self.paths]
        named = (self.path, *paths, *_PATCHED.findall(self.patch))
        return tuple(each for each in named if each and isinstance(each, str))


def shell_run(command: str, result: str) -> sdk.ShellRun | None:
    """Give the run if it has ended. What follows the exit code is text that hooks added."""
    if not (command and (end := _EXIT.search(result))):
        return None
    output = result[: end.start()].strip()
    return sdk.ShellRun(command=command, output=output, exit_code=int(end[1]))


def shell_named_in(result: str) -> str:
    return found[1] if (found := _SHELL.search(result)) else ""
