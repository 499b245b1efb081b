"""What every text goes through before it reaches the disk."""

from typing import Self

import attrs

from memorax.api.records import MAX_TEXT_CHARACTERS
from memorax.redaction.frame import without_recalled_text
from memorax.redaction.private import redact_patterns, without_private
from memorax.redaction.secrets import redact
from memorax.settings.config import Config, load_config
from memorax.settings.home import Home
from memorax.text.display import well_formed

_CUT = "\n[…]\n"


@attrs.frozen
class Cleaner:
    patterns: tuple[str, ...] = ()
    keeps_steps: bool = False

    @classmethod
    def of(cls, home: Home) -> Self:
        return cls.under(load_config(home))

    @classmethod
    def under(cls, config: Config) -> Self:
        return cls(config.redaction.patterns, config.lessons.enabled)

    def __call__(self, text: str) -> str:
        text = without_private(without_recalled_text(well_formed(text)))
        text = redact(redact_patterns(text, self.patterns))
        # Cutting comes last: half a secret would no longer be recognised.
        if len(text) <= MAX_TEXT_CHARACTERS:
            return text
        half = (MAX_TEXT_CHARACTERS - len(_CUT)) // 2
        return text[:half] + _CUT + text[-half:]
