"""The frame around recalled text. It is taken out on every way in, or memories would multiply."""

TAG = "memorax-recall"
OPENING = f"<{TAG}>\nQuotations from past sessions"
CLOSING = f"</{TAG}>"


def without_recalled_text(text: str) -> str:
    kept = []
    position = 0
    while (start := text.find(OPENING, position)) >= 0 and (end := text.find(CLOSING, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(CLOSING)
    return ("".join(kept) + text[position:]).strip() if kept else text
