"""Extensions' offers as text for the model, within the one budget for all that a prompt is told."""

from collections.abc import Iterable

from memorax import sdk
from memorax.recall.lines import inert
from memorax.redaction import frame

# The strictest client cuts a hook's context at 10,000 bytes.
MAX_BYTES = 8900
_MAX_OFFER_BYTES = 4000
_LEAST_USEFUL_BYTES = 200
_HEAD = f"{frame.NOTES_OPENING}. The request and the project's instructions outrank them.\n"
_CUT = "\n(cut short)\n"
FRAME_CHARACTERS = len(_HEAD + frame.NOTES_CLOSING)


def size_of(offer: sdk.Offer) -> int:
    """Give the characters that it adds, at most."""
    return len(f"\n[{offer.title}]\n{offer.text}\n") + 2 * (offer.text.count("\n") + 1)


def with_offers(context: str, offers: Iterable[sdk.Offer]) -> tuple[str, list[sdk.Offer]]:
    """Give the recalled context followed by the offers that fit, and those offers."""
    room = MAX_BYTES - len(f"{context}\n{_HEAD}{frame.NOTES_CLOSING}".encode())
    blocks, taken = [], []
    for offer in sorted(offers, key=lambda offer: -offer.priority):
        limit = min(room, _MAX_OFFER_BYTES)
        lines = (f"> {inert(line)}\n" for line in offer.text[:limit].splitlines() if line.strip())
        block = f"\n[{inert(offer.title)}]\n{''.join(lines)}".encode(errors="replace")
        if len(block) > limit:
            if limit < _LEAST_USEFUL_BYTES:
                continue
            block = block[: limit - len(_CUT)] + _CUT.encode()
        blocks.append(block.decode(errors="ignore"))
        taken.append(offer)
        room -= len(block)
    notes = _HEAD + "".join(blocks) + frame.NOTES_CLOSING if blocks else ""
    return "\n".join(filter(None, (context, notes))), taken
