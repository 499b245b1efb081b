"""The frames around injected text. Every way in takes them out, or memories would multiply."""

TAG_PREFIX = "memorax-"
OPENING, CLOSING = "<memorax-recall>\nQuotations from past sessions", "</memorax-recall>"
POINTERS_OPENING = "<memorax-recall>\nPast work that may fit"
NOTES_OPENING, NOTES_CLOSING = "<memorax-notes>\nNotes from earlier sessions", "</memorax-notes>"


def without_recalled_text(text: str) -> str:
    text = _without(POINTERS_OPENING, CLOSING, _without(OPENING, CLOSING, text))
    return _without(NOTES_OPENING, NOTES_CLOSING, text)


def _without(opening: str, closing: str, text: str) -> str:
    kept = []
    position = 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return ("".join(kept) + text[position:]).strip() if kept else text
