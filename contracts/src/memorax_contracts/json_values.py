"""Find and change values in JSON whose layout only the plugin knows."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

Keys = tuple[str | int, ...]
ABSENT = object()


def walk(value: object, keys: Keys = ()) -> Iterator[tuple[Keys, object]]:
    """Give every value, containers too, each before those that it holds."""
    yield keys, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(inner, (*keys, key))


def strings(text: bytes) -> dict[Keys, str]:
    return {keys: value for keys, value in walk(json.loads(text)) if isinstance(value, str)}


def changed(payload: bytes, changes: Iterable[tuple[Keys, object]]) -> bytes:
    """Set values, given in the order of `walk`. `ABSENT` takes one out."""
    document = json.loads(payload)
    for keys, value in reversed(list(changes)):
        parent: Any = document
        for key in keys[:-1]:
            parent = parent[key]
        if value is ABSENT:
            del parent[keys[-1]]
        else:
            parent[keys[-1]] = value
    return json.dumps(document).encode()


def spell(keys: Keys) -> str:
    return ".".join(map(str, keys))


def spell_change(value: object) -> str:
    return "removed" if value is ABSENT else f"set to {json.dumps(value)}"
