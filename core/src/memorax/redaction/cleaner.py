"""What every text goes through before it reaches the disk."""

from collections.abc import Callable
from typing import Self

import attrs

from memorax.redaction.frame import without_recalled_text
from memorax.redaction.private import redact_patterns, without_private
from memorax.redaction.secrets import find_secrets, redact
from memorax.settings.config import Config, compile_pattern, load_config
from memorax.settings.home import Home
from memorax.text.display import well_formed
from memorax.text.standard_input import MAX_TEXT_CHARACTERS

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

    def masked(self, text: str) -> str:
        return redact(redact_patterns(text, self.patterns))

    def secrets_in(self, text: str) -> list[tuple[int, int]]:
        """Give the spans that `masked` would replace first."""
        own = (m.span() for p in self.patterns for m in compile_pattern(p).finditer(text) if m[0])
        spans = sorted({*own, *((each.start, each.end) for each in find_secrets(text))})
        return spans if spans and self.masked(text) != text else []

    def __call__(self, text: str) -> str:
        text = self.masked(without_private(without_recalled_text(well_formed(text))))
        # Cutting comes last: half a secret would no longer be recognised.
        if len(text) <= MAX_TEXT_CHARACTERS:
            return text
        half = (MAX_TEXT_CHARACTERS - len(_CUT)) // 2
        return text[:half] + _CUT + text[-half:]


def cleaned_data(value: object, clean: Callable[[str], str]) -> object:
    match value:
        case str():
            return clean(value)
        case list():
            return [cleaned_data(item, clean) for item in value]
        case dict():
            return {key: cleaned_data(item, clean) for key, item in value.items()}
    return value
