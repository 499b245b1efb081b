"""Find and mask secrets. Idempotent, and linear in the length of the text.

Commit hashes, UUIDs and plain numbers stay unless a name marks them: people search by them.
"""

import attrs

from memorax.redaction.names import named_secrets
from memorax.redaction.shapes import shaped_secrets
from memorax.text.display import well_formed

_MOST_PASSES = 4


@attrs.frozen
class Secret:
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """Give them in order. Those that overlap become one, of the first one's kind."""
    spans = [*shaped_secrets(text), *((*span, "CREDENTIAL") for span in named_secrets(text))]
    found: list[Secret] = []
    for start, end, kind in sorted(
        spans, key=lambda span: (span[0], span[2] in ("OPAQUE", "EMAIL"))
    ):
        if "[REDACTED:" in text[max(start - 10, 0) : end] and kind != "PRIVATE_KEY":
            continue
        if found and start < found[-1].end and kind == "EMAIL":
            continue  # the end of a password, and the host after it
        if found and start < found[-1].end:
            found[-1] = attrs.evolve(found[-1], end=max(end, found[-1].end))
        else:
            found.append(Secret(start, end, kind))
    return found


def redact(text: str) -> str:
    text = well_formed(text)
    # A mask may be shorter than its secret, which brings the next one within a name's reach.
    for _ in range(_MOST_PASSES):
        if not (secrets := find_secrets(text)):
            break
        parts, position = [], 0
        for secret in secrets:
            parts += [text[position : secret.start], f"[REDACTED:{secret.kind}]"]
            position = secret.end
        text = "".join(parts) + text[position:]
    return text
