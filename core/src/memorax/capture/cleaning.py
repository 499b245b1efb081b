"""What every text goes through before it reaches the disk."""

from memorax.redaction.frame import without_recalled_text
from memorax.redaction.secrets import redact

MAX_TEXT_CHARACTERS = 1_000_000
_CUT = "\n[…]\n"


def clean(text: str) -> str:
    # Cutting comes last: half a secret would no longer be recognised.
    text = redact(without_recalled_text(text))
    if len(text) <= MAX_TEXT_CHARACTERS:
        return text
    half = (MAX_TEXT_CHARACTERS - len(_CUT)) // 2
    return text[:half] + _CUT + text[-half:]
