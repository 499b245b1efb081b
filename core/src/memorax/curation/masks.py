"""A stored memory as today's redaction would have left it."""

import json
from collections.abc import Iterator

import attrs

from memorax.api.records import PREFERENCE
from memorax.redaction.cleaner import Cleaner, cleaned_data
from memorax.store.memory import Memory


def texts_of(memory: Memory) -> list[str]:
    texts = [text for wording in memory.wordings() for text in wording]
    return [text for text in dict.fromkeys((*texts, *_strings(json.loads(memory.data)))) if text]


def masked(memory: Memory, clean: Cleaner) -> Memory:
    """Its history too, and without adding to that."""
    mask = clean.masked
    history = (
        attrs.evolve(old, user=mask(old.user), text=mask(old.text)) for old in memory.history
    )
    data = json.loads(memory.data)
    if memory.kind == PREFERENCE:
        data.pop("name", None)  # which spells its first words
    return attrs.evolve(
        memory,
        user=mask(memory.user),
        text=mask(memory.text),
        history=tuple(history),
        data=json.dumps(cleaned_data(data, mask)),
    )


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
