"""Read a shell command, as far as that can be done without running it."""

import functools
import itertools
import re

MAX_CHARACTERS = 200
_READ_CHARACTERS, LONGEST_LINE = 20_000, 1000
_HERE_DOCUMENT = re.compile(r"(?s)<<-?\s*['\"]?(\w+)['\"]?([^\n]{0,300})\n.*?(?:\n[ \t]*+\1\b|\Z)")
_QUOTED = re.compile(r"""(?s)"(?:[^"\\]|\\.?)*+(?:"|\Z)|'[^']*+(?:'|\Z)""")
_LONGEST_QUOTE = 48
_SEPARATOR = re.compile(r"&&|\|\|?|;")
_REDIRECTION = re.compile(r"\s*(?:\d?>&\d|[\d&]?>\s*/dev/null)")
_PAGER = re.compile(r"\s*\|\s*(?:head|tail)\b[-\w ]*?(?=\s*(?:$|&&|;))")
_ASSIGNMENT = re.compile(r"\w+=")
_WORD = re.compile(r"[^\W_]{2,}")
_WRITES = re.compile(
    r"(?<![\d&>=-])>>?\s*(?!/dev/|/tmp/|&|\S+\.log\b)\S"
    r"|\b(?:sed|perl) +-\w*i|\bapply_patch\b|<<…|\bgit stash\b"
)
# What a shell is used for between attempts. None of it can be the step that helped.
_LOOKS = frozenset(
    re.findall(r"\S+", "ls cat pwd head tail grep rg find echo printf which wc file stat tree sed")
)
_GIT_LOOKS = frozenset(("git status", "git log", "git diff", "git show", "git branch"))


def without_texts(command: str) -> str:
    """Give one line, without the scripts and messages that the command carries."""

    def short(quoted: re.Match[str]) -> str:
        text = quoted[0]
        return text if len(text) <= _LONGEST_QUOTE and "\n" not in text else f"{text[0]}…{text[0]}"

    command = command[:_READ_CHARACTERS].replace("\\\n", " ")
    command = _QUOTED.sub(short, _HERE_DOCUMENT.sub(r"<<…\2", command))
    lines = (" ".join(line.split()) for line in command.splitlines())
    return "; ".join(line for line in lines if line and not line.startswith("#"))[:LONGEST_LINE]


def shortened(command: str) -> str:
    """Drop what only steers the output, and cut what is left."""
    command = _PAGER.sub("", _REDIRECTION.sub("", command)).strip()
    if len(command) <= MAX_CHARACTERS:
        return command
    return command[: MAX_CHARACTERS - 2].rsplit(" ", 1)[0] + " …"


@functools.lru_cache(maxsize=1024)
def _calls(command: str) -> tuple[tuple[str, ...], ...]:
    calls = []
    for part in _SEPARATOR.split(_QUOTED.sub(lambda text: _SEPARATOR.sub(" ", text[0]), command)):
        words = part.strip("() ").split()
        while words and _ASSIGNMENT.match(words[0]):
            del words[0]
        if words:
            calls.append((words[0].rpartition("/")[2], *words[1:]))
    return tuple(calls)


def programs(command: str) -> set[str]:
    return {call[0] for call in _calls(command)}


def actions(command: str) -> set[str]:
    """Give each program without its version, and with its subcommand if it seems to have one."""
    found = set()
    for program, *arguments in _calls(command):
        # A word after a flag is that flag's value, except for the module of an interpreter.
        pairs = itertools.pairwise(["", *arguments])
        free = (word for flag, word in pairs if "-" not in (word[0], flag[:1]) or flag == "-m")
        first = next(free, "")
        has_subcommand = first.isalpha() and program not in (*_LOOKS, "cd")
        found.add(program.rstrip("0123456789.") + (f" {first}" if has_subcommand else ""))
    return found


def arguments(command: str) -> set[str]:
    return {word.strip("'\"") for call in _calls(command) for word in call[1:]}


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def purpose(command: str) -> set[str]:
    """Give the words that say what it is to do, not where or with which flags."""
    calls = [call for call in _calls(command) if call[0] != "cd"] or list(_calls(command))
    named = (word.rstrip("/").rpartition("/")[2] for call in calls for word in call)
    return words_of(" ".join(word for word in named if not word.startswith("-")))


def only_looks(command: str) -> bool:
    return bool(found := programs(command) - {"cd"}) and found <= _LOOKS


def changes_nothing(command: str) -> bool:
    is_a_trial = not arguments(command).isdisjoint(("--help", "--version", "--dry-run"))
    return is_a_trial or actions(command) <= _LOOKS | _GIT_LOOKS | {"sleep", "date", "env"}


def only_deletes(command: str) -> bool:
    return programs(command) <= {"rm", "cd"} and "rm" in programs(command)


def writes_files(command: str) -> bool:
    return _WRITES.search(_QUOTED.sub("''", command)) is not None


def hides_status(command: str) -> bool:
    """Whether a part of it can fail while the whole exits with 0."""
    return re.search(r"[|;]", _QUOTED.sub("''", command)) is not None


def outline(command: str) -> tuple[str, ...]:
    """Give what tells one way of doing a thing from another: actions, flags and kinds of place."""
    given = arguments(command)
    flags = {word.partition("=")[0] for word in given if word.startswith("-")}
    places = {"/" for word in given if word.startswith("/")}
    return tuple(sorted(actions(command) | flags | places))


def in_common(text: str, other: str) -> str:
    """Keep the words that both have, with a gap for each stretch of others."""
    shared = set(other.split())
    names = {word.partition("=")[0] for word in shared if "=" in word}

    def kept(word: str) -> str:
        name = word.partition("=")[0]
        return word if word in shared else f"{name}=…" if name in names else "…"

    words = map(kept, text.split())
    return " ".join(word for word, _ in itertools.groupby(words))
