"""The files, names and values that a memory's text speaks of, and those that it wants gone."""

import re
from collections.abc import Iterator, Mapping

from memorax.staleness.definitions import as_value

PATH = re.compile(r"(?<![\w./-])(?:[\w.-]{1,80}/){0,12}[\w.-]{1,80}\.[A-Za-z]\w{0,7}\b")
_KINDS = "class|struct|enum|trait|interface|function|method|helper|decorator|constant"
# A plain word counts only where it is written as code, or called a class or the like.
_NAME = re.compile(
    r"(?<=`)[A-Za-z_]\w{2,}(?=`)|\b[A-Za-z_]\w{2,}(?=\()|\b(?=\w*(?:\w_\w|[a-z][A-Z]))[A-Za-z_]\w+"
    rf"|\b[A-Za-z]\w{{2,}}(?= (?:{_KINDS})\b)|(?<=\bclass )[A-Z]\w{{2,}}",
    re.ASCII,
)
# It looks like a path, so only a definition can tell that it is a name.
_MEMBER = re.compile(r"\b[A-Z]\w*(?:\.|::|#)([A-Za-z_]\w{2,})(?=[`(])", re.ASCII)
_TITLED = re.compile(r"\b[A-Z][A-Za-z]{2,}\b")
_SENTENCE = re.compile(r"(?<=[.!?;])\s|\n")
_LITERAL = re.compile(r"-?\d[\d_,.]*\d|\d|[\w./:-]*\w")
_BOUND = re.compile(r"(?i)\b(?:from|least|most|than|under|over|above|below|was|not) \S+")
_ON_A_CONDITION = re.compile(r"\b(?:without|unless|except|before|until|twice|directly)\b")
_REFERS_BACK = re.compile(r"\W*(?:it|them)\b")
_CLAUSE = r"(?:(?![:;!?\n]|[.,] |\b(?:with|by|for|from|to|because|since|but|use)\b).){0,80}"
_UNWANTED = re.compile(
    r"(?i)(?:(?:\b(?:never|not|no longer|stop)|n['’]t) (?:ever |again )?"
    r"(?:us(?:e|ing)|call|import|bring|re-?introduc|re-?add|add"
    r"|restor|reviv|recreat|rely|go back to)"
    r"|(?<!not )(?<!n't )(?<!never )"
    r"\b(?:avoid|remov|delet|drop|renam|replac|retir|deprecat|got rid)"
    rf"|\binstead of|\brather than|, not\b)\w*({_CLAUSE})"
    r"|(?<!\S)(\S{1,200}(?: in \S{1,200})?) (?:(?:is|was|are|were|has been|got) (?:now )?"
    r"(?:removed|deleted|dropped|renamed|replaced|deprecated|obsolete|banned|gone|dead|unused)"
    r"|(?:must|should) (?:not|never) (?:be (?:used|called)|come back|return\W))"
)


def paths_in(text: str) -> list[str]:
    return [path.removeprefix("./") for path in PATH.findall(text)]


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(_NAME.findall(PATH.sub(" ", text))))


def members_in(text: str) -> list[str]:
    return _MEMBER.findall(text)


def titled_words(text: str) -> list[str]:
    """These may be the names of types, which only a file can tell."""
    return list(dict.fromkeys(_TITLED.findall(PATH.sub(" ", text))))


def stated_values(text: str, assigned: Mapping[str, set[str]]) -> Iterator[tuple[str, str]]:
    """Give the names that one sentence has together with the one value that a file gives them."""
    for sentence in _SENTENCE.split(text):
        if names := [n for n in re.findall(r"\w+", sentence) if len(assigned.get(n, ())) == 1]:
            literals = set(
                map(as_value, _LITERAL.findall(_BOUND.sub(" ", PATH.sub(" ", sentence))))
            )
            yield from ((name, value) for name in names for value in assigned[name] & literals)


def unwanted_in(text: str) -> set[str]:
    """Give what an English text forbids, or says is gone. Its absence proves the text right."""
    unwanted: set[str] = set()
    for sentence in _SENTENCE.split(text):
        for found in _UNWANTED.finditer(sentence):
            clause = found[1] or found[2] or ""
            if _REFERS_BACK.match(clause):
                unwanted.update(names_in(sentence[: found.start()])[:1])
            elif not _ON_A_CONDITION.search(clause):
                unwanted.update(paths_in(clause), re.findall(r"\w+", PATH.sub(" ", clause)))
    return unwanted
