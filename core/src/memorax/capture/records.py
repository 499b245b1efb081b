"""Turn the lines of an import into memories, and memories into the lines of an export."""

import json
from datetime import UTC, datetime

import attrs

from memorax.api.records import MAX_NAME, NO_NOTES, UNFINISHED, Record, Source
from memorax.redaction.cleaner import Cleaner, cleaned_data
from memorax.settings.codec import derive_id
from memorax.store.memory import FACT, TURN, Memory
from memorax.text.display import well_formed


def memory_of(record: Record, scope: str, checkout: str, clean: Cleaner) -> Memory:
    user, text = clean(record.user), clean(record.text or record.assistant)
    date = record.created_at.isoformat() if record.created_at else ""
    source = attrs.asdict(record.source) | {"checkout": checkout}
    source["session"] = record.session or record.source.session
    notes = record.notes
    if record.outcome == UNFINISHED and user:
        notes = attrs.evolve(notes, unfinished=True)
    return Memory(
        scope=scope,
        id=well_formed(record.id) or derive_id(user, text, record.session, date),
        kind=well_formed(record.kind) or (FACT if record.text else TURN),
        user=user,
        text=text,
        created_at=(record.created_at or datetime.now(UTC)).astimezone(UTC),
        source=Source(**{name: well_formed(value) for name, value in source.items()}),
        files=tuple(map(well_formed, record.files)),
        status=record.status,
        revision=record.revision,
        history=tuple(
            attrs.evolve(old, user=clean(old.user), text=clean(old.text)) for old in record.history
        ),
        notes=NO_NOTES if notes == NO_NOTES else notes,
        data=json.dumps(cleaned_data(record.data, clean)),
    )


def record_of(memory: Memory) -> Record:
    is_turn = bool(memory.user)
    return Record(
        id=memory.id,
        kind=memory.kind,
        scope=memory.scope,
        session=memory.source.session[:MAX_NAME],
        created_at=memory.created_at,
        text="" if is_turn else memory.text,
        user=memory.user,
        assistant=memory.text if is_turn else "",
        outcome=UNFINISHED if memory.notes.unfinished else None,
        files=memory.files,
        source=memory.source,
        status=memory.status,
        revision=memory.revision,
        history=memory.history,
        notes=memory.notes,
        data=json.loads(memory.data),
    )
