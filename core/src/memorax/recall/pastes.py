"""Split a prompt into what was typed and what was pasted."""

import re
from collections import Counter

import attrs

# People type at the two ends of a long prompt, and reading more would make it slow.
_END_CHARACTERS = 4000
_TYPED_CHARACTERS = 700
_TYPED_LINES = 6
_LOG_REPEATS = 3
_PASTE = "\0"

_WRAPPED = re.compile(
    r"(?s)(?:```|~~~)[^\n]*\n(.*?)(?:```|~~~|\Z)"
    r"|<pasted_content[^>\n]*>(.*?)(?:</pasted_content[^>\n]*>|\Z)"
)
_FRAME = re.compile(
    r"""(?x) \s* (?: File\ "(?P<py>[^"]+)",\ line\ \d+(?:,\ in\ (?P<py_name>\S+))?
        | at\ (?:async\ )?(?:(?P<name>[\w$.<>/]+)\ ?\()?
            (?P<path>[^\s()]+:\d+|Native\ Method)[\d:]*\)?$
        | (?:from\ )?(?P<bare>[\w./@-]+\.\w+):\d+
            (?::\ ?in\ .(?P<bare_name>[\w#.]+).?|\ \+0x\w+)$ )"""
)
_LIBRARY = re.compile(
    r"site-packages|dist-packages|node_modules|/lib/python|<frozen|node:|/gems/|/vendor/|\.cargo/"
    r"|/rustc/|/go/(?:src|pkg)/|\b(?:java|javax|jdk|sun|org\.springframework|org\.apache)[./]"
)
_ERROR = re.compile(
    r"(?:Error|Exception|DoesNotExist|Failure|Denied|Refused|Timeout)\b[:(]|^E {2,}\S"
    r"|\b(?:ERROR|FATAL|FAILED)\b|^(?:error|fatal|panic)(?:\[\w+\])?:|panicked at|^\w+(?:\.\w+)+: "
)
_THROWN = re.compile(r"(?:Uncaught |Caused by: )?[\w.$]*(?:Error|Exception): ")
_MACHINE_LINE = re.compile(
    r"\s{2,}(?![-*\s]|\d+\.)|\t|[>$] |\[?\d{4}-\d\d-\d\d[ T]\d|\[?\d\d:\d\d:\d\d|[-=_]{4}|@@ "
    r"|Traceback \(most|During handling of|The above exception|\[\w+\] |(?:INFO|DEBUG|WARN\w*)\b"
    r"|.*[;{}]$"
)
_TICKET = re.compile(
    r"(?im)^\W{0,3}(?:[A-Z][A-Z0-9]+-\d+\b[:\] ]|(?:priority|reporter|assignee|labels|from|subject"
    r"|title|status|severity)\W{0,2}:|(?:acceptance criteria|steps to reproduce|description)\W*$)"
)


@attrs.frozen
class Reading:
    typed: str
    """The user's own words."""
    headline: str = ""
    """What a paste is about: its errors, or a ticket's title."""
    frames: str = ""
    """File and function of each stack frame in the user's own project."""
    pasted: str = ""
    prose: str = ""
    """All that a person wrote, be it typed or pasted: no code, log, stack trace or ticket."""
    ticket: str = ""

    @property
    def gist(self) -> str:
        return f"{self.typed}\n{self.headline}".strip() or self.pasted[:_TYPED_CHARACTERS]


def ends_of(text: str) -> str:
    if len(text) <= 2 * _END_CHARACTERS:
        return text
    head, tail = text[:_END_CHARACTERS], text[-_END_CHARACTERS:]
    # Half a pasted line would pass for typed words.
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n{tail}"


def read(text: str) -> Reading:
    text = ends_of(text).replace(_PASTE, "").strip()
    if "\n" not in text and len(text) <= _TYPED_CHARACTERS:
        return Reading(text, prose=text)
    pasted = [line for found in _WRAPPED.findall(text) for line in "".join(found).splitlines()]
    text, title, ticket = _without_ticket(_WRAPPED.sub("\n\n", text))
    typed: list[str] = []
    for line in text.splitlines():
        is_pasted = _MACHINE_LINE.match(line) or _FRAME.match(line[:400]) or _THROWN.match(line)
        (pasted if is_pasted or (pasted and _ERROR.search(line)) else typed).append(line)
    repeats = Counter(typed)
    prose = [line for line in typed if repeats[line] < _LOG_REPEATS]
    own, middle = _typed_ends("\n".join(typed).strip())
    errors = [line.strip()[:200] for line in pasted if _ERROR.search(line) and line[:2] != "  "]
    return Reading(
        typed=own,
        headline="\n".join(dict.fromkeys(filter(None, (title, *errors[:1], *errors[-2:])))),
        frames=" ".join(dict.fromkeys(filter(None, map(_own_frame, pasted)))),
        pasted="\n".join((ticket, middle, *pasted)).strip(),
        prose="\n".join(prose).strip(),
        ticket=ticket,
    )


def surely_typed(text: str) -> str:
    """Give the lines that cannot be part of a paste, for what must never be taken from one.

    An unmarked paste shows only by its length, so of a longer text just the first and the last
    paragraph count, and only if they are short.
    """
    text = _without_ticket(_WRAPPED.sub("\n\n", text.replace("\r\n", "\n")).strip())[0].strip()
    lines = text.splitlines()
    if len(lines) <= _TYPED_LINES and len(text) <= _TYPED_CHARACTERS:
        return "" if any(map(_MACHINE_LINE.match, lines[1:-1])) else text
    blocks = re.split(r"\n\s*\n", text)
    return "\n".join(end for end in (blocks[0], blocks[-1]) if end.count("\n") < 2)


def without_library_frames(text: str) -> str:
    """Drop what every stack trace of a framework has in common."""
    if not _LIBRARY.search(text):
        return text
    kept, in_frame = [], False
    for line in text.splitlines():
        if _FRAME.match(line[:400]):
            in_frame = bool(_LIBRARY.search(line))
        elif not line.startswith("    "):
            in_frame = False
        if not in_frame:
            kept.append(line)
    return "\n".join(kept)


def _own_frame(line: str) -> str:
    frame = _FRAME.match(line[:400])
    if not frame or _LIBRARY.search(line):
        return ""
    path = frame["py"] or frame["path"] or frame["bare"]
    name = frame["py_name"] or frame["name"] or frame["bare_name"] or ""
    return f"{path.rpartition('/')[2].partition('.')[0]} {name}"


def _without_ticket(text: str) -> tuple[str, str, str]:
    """Give the text before a ticket, its title, and the ticket, whose end cannot be told."""
    fields = list(_TICKET.finditer(text))
    if len(fields) < 2:
        return text, "", ""
    ticket = text[fields[0].start() :]
    return text[: fields[0].start()], ticket.partition("\n")[0][:200], ticket


def _typed_ends(text: str) -> tuple[str, str]:
    """Split a long text into the short paragraphs at its ends and the rest."""
    if len(text) <= _TYPED_CHARACTERS:
        return text, ""
    blocks = [block for block in re.split(r"\n\s*\n", text) if block.strip()]
    blocks = blocks if len(blocks) > 1 else text.splitlines()
    ends = [block for block in (blocks[0], blocks[-1]) if len(block) <= _TYPED_CHARACTERS // 2]
    half = _TYPED_CHARACTERS // 2
    return "\n".join(ends or (text[:half], text[-half:])), text
