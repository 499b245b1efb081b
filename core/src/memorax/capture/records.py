"""The line format of `memorax import` and `memorax export`."""

import json
from datetime import UTC, datetime

import attrs
from attrs import validators

from memorax.capture.cleaning import MAX_TEXT_CHARACTERS, Cleaner
from memorax.redaction.secrets import well_formed
from memorax.settings.codec import derive_id
from memorax.store.memory import FACT, NO_NOTES, TURN, Memory, Notes, Revision, Source, Status

_MAX_DEPTH = 100
_MAX_NAME = 500
_UNFINISHED = "unfinished"


def is_shallow(_record: object, _field: object, data: object) -> None:
    level = [data]
    for _ in range(_MAX_DEPTH + 1):
        nested = [value for value in level if isinstance(value, dict | list)]
        level = [item for v in nested for item in (v.values() if isinstance(v, dict) else v)]
    if nested:
        raise ValueError(f"data is nested over {_MAX_DEPTH} levels deep")


@attrs.frozen(kw_only=True)
class Record:
    id: str = attrs.field(default="", validator=validators.max_len(_MAX_NAME))
    kind: str = attrs.field(default="", validator=validators.max_len(_MAX_NAME))
    scope: str = attrs.field(default="", validator=validators.max_len(_MAX_NAME))
    session: str = attrs.field(default="", validator=validators.max_len(_MAX_NAME))
    created_at: datetime | None = None
    text: str = attrs.field(default="", validator=validators.max_len(MAX_TEXT_CHARACTERS))
    user: str = attrs.field(default="", validator=validators.max_len(MAX_TEXT_CHARACTERS))
    assistant: str = attrs.field(default="", validator=validators.max_len(MAX_TEXT_CHARACTERS))
    outcome: object = None
    """Only "unfinished" means anything: other tools use the name too."""
    files: tuple[str, ...] = ()
    source: Source = attrs.field(factory=Source)
    status: Status = Status.ACTIVE
    revision: int = attrs.field(default=1, validator=[validators.ge(1), validators.lt(2**31)])
    history: tuple[Revision, ...] = ()
    notes: Notes = NO_NOTES
    data: dict[str, object] = attrs.field(factory=dict, validator=is_shallow)

    def __attrs_post_init__(self) -> None:
        if not (self.text + self.user + self.assistant).strip():
            raise ValueError('there is no "text", nor "user" and "assistant"')
        if self.text and (self.user or self.assistant):
            raise ValueError('give either "text", or "user" and "assistant"')

    def to_memory(self, scope: str, checkout: str, clean: Cleaner) -> Memory:
        user, text = clean(self.user), clean(self.text or self.assistant)
        date = self.created_at.isoformat() if self.created_at else ""
        source = attrs.asdict(self.source) | {"checkout": checkout}
        source["session"] = self.session or self.source.session
        notes = self.notes
        if self.outcome == _UNFINISHED and user:
            notes = attrs.evolve(notes, unfinished=True)
        return Memory(
            scope=scope,
            id=well_formed(self.id) or derive_id(user, text, self.session, date),
            kind=well_formed(self.kind) or (FACT if self.text else TURN),
            user=user,
            text=text,
            created_at=(self.created_at or datetime.now(UTC)).astimezone(UTC),
            source=Source(**{name: well_formed(value) for name, value in source.items()}),
            files=tuple(map(well_formed, self.files)),
            status=self.status,
            revision=self.revision,
            history=tuple(
                attrs.evolve(old, user=clean(old.user), text=clean(old.text))
                for old in self.history
            ),
            notes=NO_NOTES if notes == NO_NOTES else notes,
            data=json.dumps(cleaned_data(self.data, clean)),
        )

    @classmethod
    def of(cls, memory: Memory) -> "Record":
        is_turn = bool(memory.user)
        return cls(
            id=memory.id,
            kind=memory.kind,
            scope=memory.scope,
            session=memory.source.session[:_MAX_NAME],
            created_at=memory.created_at,
            text="" if is_turn else memory.text,
            user=memory.user,
            assistant=memory.text if is_turn else "",
            outcome=_UNFINISHED if memory.notes.unfinished else None,
            files=memory.files,
            source=memory.source,
            status=memory.status,
            revision=memory.revision,
            history=memory.history,
            notes=memory.notes,
            data=json.loads(memory.data),
        )


def cleaned_data(value: object, clean: Cleaner) -> object:
    match value:
        case str():
            return clean(value)
        case list():
            return [cleaned_data(item, clean) for item in value]
        case dict():
            return {key: cleaned_data(item, clean) for key, item in value.items()}
    return value
