"""The decisions and warnings about one file. That it was edited is neither."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from memorax.recall import cues, pastes
from memorax.recall.episodes import episode_around, may_be_told
from memorax.recall.index import Index
from memorax.recall.lines import without_orders
from memorax.store.memory import TURN, Memory
from memorax.text.passages import sentences
from memorax.text.terms import terms

_MOST_READ = 200
_LONGEST_SENTENCE = 300
# A note that lists more is about none of them.
_MOST_FILES = 5


def notes_on(index: Index, file: str) -> Iterator[tuple[Memory, str]]:
    """Give memories with their words on a file, named from the root: saved ones first."""
    if not (words := terms(PurePosixPath(file).name)):
        return
    rows = index.words.posting(min(words, key=index.words.holders))[0][-_MOST_READ:].tolist()
    rows = sorted(rows, key=lambda row: index.memories[row].order, reverse=True)
    rows = [row for row in rows if may_be_told(index, row)]
    for memory in (index.memories[row] for row in rows):
        if _is_saved(memory) and (_lists(memory, file) or _names(memory.text, file, memory)):
            yield memory, memory.text
    for row in rows:
        memory = index.memories[row]
        if memory.kind == TURN and (said := _warning(index, row, file)):
            yield memory, said


def _is_saved(memory: Memory) -> bool:
    is_open = not {"done", "cancelled"} & set(memory.labels)
    return memory.is_saved and not memory.notes.managed and is_open


def _lists(memory: Memory, file: str) -> bool:
    return file in memory.files and len(memory.files) <= _MOST_FILES


def _names(text: str, file: str, memory: Memory) -> bool:
    """A bare name, which other files may have too, counts unless the memory means one of those."""
    name = PurePosixPath(file).name
    if name not in text:
        return False
    named = [word.strip("`'\"@.,:;()*") for word in text.split() if name in word]
    namesakes = {other for other in memory.files if PurePosixPath(other).name == name}
    is_meant = not namesakes or file in namesakes
    return is_meant and any(f"/{file}".endswith(f"/{word}") for word in named)


def _warning(index: Index, row: int, file: str) -> str:
    memory = index.memories[row]
    typed = [each for each in sentences(pastes.read(memory.user).typed) if cues.lays_down(each)]
    about_one_file = memory.files == (file,)
    said = [each for each in typed if about_one_file or _names(each, file, memory)]
    if not said and PurePosixPath(file).name in memory.text:
        answer = (each for each in sentences(memory.text[:8000]) if len(each) < _LONGEST_SENTENCE)
        said = [each for each in answer if _names(each, file, memory) and cues.lays_down(each)]
        if said and any(s.rejected for s in episode_around(index, row).steps if s.row == row):
            return ""
    return without_orders(" ".join(said[:2]))
