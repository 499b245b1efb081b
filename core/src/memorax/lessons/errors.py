"""Find the line of an output that names its error, and what that line shares with repeats."""

import re
from collections.abc import Container

from memorax import sdk
from memorax.lessons import commands

MAX_CHARACTERS = 160
_MOST_LINES = 200
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SHORT_OUTPUT = 6
_DIAGNOSIS = re.compile(
    r"(?:\S+ )?[\w.]*(?i:error|exception|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: +\S"
    r"|(?:\w+ +)?\W?(?:ERR!|ERROR|ERR_\w+|error)\W? +\S|E {2,}[\w.]+: |(?:\w+\.){2,}[A-Z]\w+: "
)
_COMPLAINT = re.compile(
    r"(?i)error|exception|fatal|fail|cannot|can't|could ?n[o']t|unable|invalid|denied|refused"
    r"|not found|no such|no \w+ (?:found|named)|unknown|unrecogni[sz]ed|missing|\*\*\*|^E {2,}\w"
)
_ASIDE = re.compile(
    r"(?i)\s\s|\t|\s*$|\W{3}|(?:\w+ )?(?:warn\w*|hint|note|info)\b|traceback|during handling"
)
_TEST_RESULT = re.compile(r"(?i:assert|\bexpect)|\bFAIL(?:ED)?\b|\(fail\)|[✗✕❌]|\b\d+ fail")
_PLACE = re.compile(r"""[^\s'"`:]*[/\\][^\s'"`:]*|\b[\w-]+\.[a-z]{1,4}\b(?![.(])""")
_NUMBER = re.compile(r"\b[\w.-]*\d[\w.-]*")
_SHELL = re.compile(r"^(?:\S*/)?(?:\(eval\)|-?(?:ba|z|da|fi)?sh):(?: ?(?:line )?\d+:)?")
_MASK = "·"


def lines_of(output: str) -> list[str]:
    lines = [line.rstrip()[:400] for line in _TERMINAL_CODE.sub("", output).splitlines()]
    lines = list(dict.fromkeys(line.strip() for line in lines if not _ASIDE.match(line)))
    return lines if len(lines) <= _MOST_LINES else lines[:100] + lines[-100:]


def has_failed(run: sdk.ShellRun, command: str) -> bool:
    """Where the exit code cannot tell, only a plain diagnosis counts, not a line of some log."""
    if run.exit_code or not (run.exit_code is None or commands.hides_status(command)):
        return bool(run.exit_code)
    lines = lines_of(run.output)
    if commands.only_looks(command):
        return any(_is_from_a_program(line, command) for line in lines)
    return any(_is_diagnosis(line, command) for line in lines)


def complaints(output: str, command: str, harmless: Container[str] = ()) -> list[str]:
    """Give the lines that may name the error. The first is mostly the cause of the others."""
    lines = [line for line in lines_of(output) if line not in harmless]
    found = [line for line in lines if _is_diagnosis(line, command)]
    if not found and len(lines) > _SHORT_OUTPUT:
        # As before a usage text, or after what an earlier part of the command printed.
        found = [line for line in lines if _COMPLAINT.match(line)] or list(
            filter(_COMPLAINT.search, lines[:1])
        )
    elif not found:
        # In any language, a short output of a failure is its message.
        found = [line for line in lines if len(line.split()) > 2 or not line.isascii()]
        found.sort(key=lambda line: not _COMPLAINT.search(line))
    return [] if any(map(_TEST_RESULT.search, found[:1])) else found


def _is_from_a_program(line: str, command: str) -> bool:
    """As in "cd: no such folder", perhaps after the shell's name."""
    speakers = {part.strip().rpartition("/")[2] for part in line.split(":")[:-1]}
    is_named = not speakers.isdisjoint(commands.programs(command)) or _SHELL.match(line) is not None
    return is_named and _COMPLAINT.search(line) is not None


def _is_diagnosis(line: str, command: str) -> bool:
    return _DIAGNOSIS.match(line) is not None or _is_from_a_program(line, command)


def shape(line: str, command: str) -> str:
    """Mask what varies: places, numbers, and the command's own arguments."""
    line = _SHELL.sub("", " ".join(line.split())[:MAX_CHARACTERS])
    given = commands.arguments(command) - commands.programs(command)
    given -= {action.partition(" ")[2] for action in commands.actions(command)}
    words = (_MASK if _is_given(word, given) else word for word in line.split())
    masked = _NUMBER.sub(_MASK, _PLACE.sub(_MASK, " ".join(words)))
    # Shells say the same in different orders.
    return " ".join(sorted(re.findall(r"[^\W_]+", masked.lower())[:10]))


def _is_given(word: str, given: Container[str]) -> bool:
    return (bare := word.strip("'\"`:,.")) in given and not bare.startswith("-")
