"""Stored text as single lines that can neither close a frame nor pass on an old order."""

import re
import unicodedata
from collections.abc import Container, Sequence

from memorax.recall import cues, pastes
from memorax.recall.habits import Habits
from memorax.redaction import frame
from memorax.store.memory import Memory
from memorax.text.display import cut
from memorax.text.passages import sentences
from memorax.text.terms import terms

_MAX_USER_LINE = 200
_FILES = 3
_TAG_START = re.compile(rf"(?i)<(?=\W{{0,9}}{frame.TAG_PREFIX}(?:recall|notes))")
_TEST_OR_SCRATCH = re.compile(r"(?i)^/|(?<![a-z])(?:tests?|specs?)(?![a-z])")
_NAMED_FILE = re.compile(r"`((?:[\w.-]+/)+[\w.-]+\.[a-z]{1,4})(?::[\d-]+)?`")


def inert(text: str) -> str:
    """Give one line with no control character and none of our tags."""
    line = " ".join(text.split())
    if not line.isprintable():
        line = "".join(
            c for c in line if unicodedata.category(c) not in ("Cc", "Cf") or c == "\u200d"
        )
    return _TAG_START.sub("‹", line)


def without_orders(text: str) -> str:
    kept = (s for s in sentences(text) if cues.forbids(s) or not cues.permits_or_orders(s))
    return " ".join(kept)


def users_words(memory: Memory, habits: Habits | None = None) -> str:
    """Give what the user typed and what they pasted it for, but no leave and no paste's orders."""
    reading = pastes.read(memory.user)
    typed = reading.typed
    if habits and habits.opens_with_template(reading.prose):
        typed = habits.without_templates(reading.prose)[: 2 * _MAX_USER_LINE]
    pasted = f" [pasted: {reading.headline}]" if reading.headline else ""
    line = cut(inert(without_orders(typed)), _MAX_USER_LINE)
    return cut(inert(line + without_orders(pasted)), _MAX_USER_LINE + 100)


def main_files(memories: Sequence[Memory], asked: Container[str]) -> str:
    """Name a few, each with its folder: source before tests, and those that were asked about."""

    def rank(file: str) -> tuple[bool, int]:
        return bool(_TEST_OR_SCRATCH.search(file)), -sum(t in asked for t in set(terms(file)))

    edited = [file for memory in memories for file in memory.files[:50]]
    # What a subagent or a command changed is known only from the answer.
    named = [file for memory in memories for file in _NAMED_FILE.findall(memory.text[:4000])]
    by_name: dict[str, str] = {}
    for file in (*sorted(edited, key=rank), *sorted(named, key=rank)):
        by_name.setdefault(file.rpartition("/")[2], file)
    files = [file for file in by_name.values() if not rank(file)[0]] or edited[:1]
    return ", ".join("/".join(file.split("/")[-2:]) for file in files[:_FILES])
