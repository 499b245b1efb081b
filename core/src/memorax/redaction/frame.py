"""The frames around injected text. Every way in takes them out, or memories would multiply."""

TAG_PREFIX = "memorax-"
OPENING, CLOSING = "<memorax-recall>\nQuotations from past sessions", "</memorax-recall>"
POINTERS_OPENING = "<memorax-recall>\nPast work that may fit"
LESSON_OPENING = "<memorax-recall>\nThis error was met before"
FILE_OPENING = "<memorax-recall>\nEarlier notes on this file"
NOTES_OPENING, NOTES_CLOSING = "<memorax-notes>\nNotes from earlier sessions", "</memorax-notes>"
_AS_SENT = [(each, CLOSING) for each in (OPENING, POINTERS_OPENING, LESSON_OPENING, FILE_OPENING)]
_AS_SENT.append((NOTES_OPENING, NOTES_CLOSING))
# A client may escape the tags on their way to the model.
_ESCAPES = str.maketrans({"<": "&lt;", ">": "&gt;"})
_FRAMES = [*_AS_SENT, *((a.translate(_ESCAPES), b.translate(_ESCAPES)) for a, b in _AS_SENT)]


def without_recalled_text(text: str) -> str:
    for opening, closing in _FRAMES:
        text = _without(opening, closing, text)
    return text


def _without(opening: str, closing: str, text: str) -> str:
    kept = []
    position = 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return ("".join(kept) + text[position:]).strip() if kept else text
