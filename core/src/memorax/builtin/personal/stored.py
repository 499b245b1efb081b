"""Turn the entries of a profile into memories of the kind `preference`, and back."""

import re
from datetime import UTC, datetime

import attrs

from memorax import sdk
from memorax.builtin.personal.ledger import digest
from memorax.builtin.personal.preferences import TYPES, Preference, one_line, timestamp

KIND = "preference"
_NAME = re.compile(r"pref_[\w-]+")


def id_of(entry: Preference) -> str:
    """Not the entry's own id, which spells its first words and would outlast an erasure."""
    return digest(KIND, entry.id, entry.created)


def possible_ids(entry: Preference) -> list[str]:
    """Its date may have been filled in since, and its id may be the memory's."""
    return [id_of(entry), id_of(attrs.evolve(entry, created="")), entry.id.removeprefix("pref_")]


def wording_of(entry: Preference) -> str:
    return digest(entry.type, entry.sentence)


def holds(record: sdk.Record) -> bool:
    """What a teammate shared can be searched, but is not this user's wish."""
    return record.status is sdk.Status.ACTIVE and not (record.notes.wrong or record.source.author)


def as_record(entry: Preference, memory_id: str) -> sdk.Record:
    now = datetime.now(UTC)
    try:
        created = min(datetime.fromisoformat(entry.created).astimezone(UTC), now)
    except (ValueError, OverflowError):
        created = now
    fields = ("type", "applies_when", "do_not_apply_when", "confidence", "created", "updated")
    data = {"name": entry.id, **{field: getattr(entry, field) for field in fields}}
    return sdk.Record(id=memory_id, kind=KIND, text=entry.sentence, created_at=created, data=data)


def as_entry(record: sdk.Record, *, named: bool = True) -> Preference:
    """An import or an edit may have left any text and data."""
    data = {key: one_line(value) for key, value in record.data.items() if isinstance(value, str)}
    name, text = data.get("name", ""), one_line(record.whole_text)
    if not (named and _NAME.fullmatch(name)):
        name = f"pref_{record.id if _NAME.fullmatch(f'pref_{record.id}') else digest(record.id)}"
    created = data.get("created") or timestamp(record.created_at)
    edits = (timestamp(old.replaced_at) for old in record.history)
    entry = Preference(
        id=name,
        type=data["type"] if data.get("type") in TYPES else "workflow",
        description="",
        applies_when=data.get("applies_when", ""),
        do_not_apply_when=data.get("do_not_apply_when", ""),
        confidence=data.get("confidence") or "user_stated",
        created=created,
        updated=max([data.get("updated") or created, *edits]),
    )
    if not text.endswith(entry.sentence):
        entry = attrs.evolve(entry, applies_when="", do_not_apply_when="")
    description = text.removesuffix(entry.sentence)
    return attrs.evolve(entry, description="(none)" if description in ("", "-") else description)
