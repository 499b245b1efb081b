"""Remove the reasoning that some providers leave in a reply's text, between tags."""

import re
from collections.abc import Sequence
from itertools import accumulate

_GAP = "\n\n"
_CODE_OR_TAG = re.compile(
    r"^[ \t]*(?P<fence>```|~~~)[^`\n]*$.*?(?:^[ \t]*(?P=fence)|\Z)"
    r"|(?P<ticks>`+)[^\n]+?(?P=ticks)"
    r"|<(?P<closes>/)?(?P<tag>think|thinking|thought|reasoning)>",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_MID_SENTENCE = re.compile(r"(?:[\w,] |(?:^|\s)['\"(])\Z")
_AS_SUBJECT = re.compile(r" (?:is|are|and|or|opens|starts|marks|(?:tag|block|element)s?)\b")
_AS_WORD = re.compile(r"[ .,;:)'\"]")
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[.,;:)'\"]|\Z")


def without_reasoning(pieces: Sequence[str]) -> str:
    """Join a reply and its continuations, since a block may begin in one and end in the next."""
    text = _GAP.join(pieces)
    starts = [0, *accumulate(len(piece) + len(_GAP) for piece in pieces)]
    kept: list[str] = []
    kept_from = position = 0
    mentioned: set[str] = set()
    while found := _CODE_OR_TAG.search(text, position):
        position = found.end()
        if not (tag := (found["tag"] or "").lower()):
            continue
        if found["closes"]:
            if tag in mentioned or _is_mid_sentence(found):
                continue
            # Some chat templates write the opening tag themselves, before each reply.
            start = max(each for each in starts if each <= found.start()) if kept else 0
        else:
            end = re.compile(f"</{tag}>", re.IGNORECASE).search(text, position)
            if _is_mention(found, end):
                mentioned.add(tag)
                continue
            start, position = found.start(), end.end() if end else len(text)
        kept.append(text[kept_from:start])
        kept_from = position
    return _joined([*kept, text[kept_from:]])


def _is_mid_sentence(tag: re.Match[str]) -> bool:
    return _MID_SENTENCE.search(tag.string, max(tag.start() - 2, 0), tag.start()) is not None


def _is_mention(tag: re.Match[str], end: re.Match[str] | None) -> bool:
    """Outside code, a tag is only talked about where it reads as a word of a sentence."""
    text = tag.string
    if _AS_SUBJECT.match(text, tag.end()):
        return True
    if not _is_mid_sentence(tag):
        return False
    if end and "\n" not in text[tag.end() : end.start()]:
        return _SENTENCE_GOES_ON.match(text, end.end()) is not None
    return _AS_WORD.match(text, tag.end()) is not None


def _joined(stretches: list[str]) -> str:
    text = ""
    for stretch in filter(str.strip, stretches):
        before = text.rstrip(" \t")
        gap = "" if before.endswith("\n") or stretch.startswith("\n") else " "
        text = before + gap + (stretch.lstrip() if before.endswith("\n") else stretch.lstrip(" "))
    return text.strip()
