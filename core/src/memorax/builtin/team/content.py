"""The shared fields of a memory, to and from a local record. No others leave the machine."""

import hashlib
import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import PureWindowsPath
from typing import Literal, Self

import attrs
from attrs import validators

from memorax import sdk

Clean = Callable[[str], str]
PARTS = (("user", "text"), ("status", "successor"), ("data",), ("files", "links"))
"""The fields that can change, in the groups that change together."""
WORDING, STANDING = 0, 1
_MAX_LABEL, _MAX_TEXT, _MAX_FILES, _MAX_DEPTH = 500, 1_000_000, 1000, 20
_MAX_LINKS = 200


def look_up(host: sdk.HomeHost, scope: str, ids: Sequence[str]) -> dict[str, sdk.Record | None]:
    """None stands for a memory that the user forgot or erased. Absent ones are left out."""
    page = host.changes(keys=[(scope, each) for each in ids])
    return {change.id: change.record for change in page.changes if not change.withdrawn}


def is_label(text: str) -> bool:
    return len(text) <= _MAX_LABEL and text.isprintable()


def is_in_repository(file: str) -> bool:
    path = PureWindowsPath(file)  # which reads both kinds of slash
    return is_label(file) and not (path.anchor or ".." in path.parts or file.startswith("~"))


def _may_leave(link: sdk.Link) -> bool:
    if not all(text and is_label(text) for text in (link.relation, link.target)):
        return False
    return link.kind is sdk.LinkKind.MEMORY or (bool(link.path) and is_in_repository(link.path))


@attrs.frozen(kw_only=True)
class Content:
    kind: str
    created_at: datetime
    user: str = attrs.field(default="", validator=validators.max_len(_MAX_TEXT))
    text: str = attrs.field(validator=validators.max_len(_MAX_TEXT))
    files: tuple[str, ...] = ()
    links: tuple[sdk.Link, ...] = ()
    data: dict[str, object] = attrs.field(factory=dict)
    status: Literal["active", "superseded", "archived"] = "active"
    successor: str = ""
    managed: bool = False
    client: str = ""
    branch: str = ""
    commit: str = ""

    @classmethod
    def of(cls, record: sdk.Record, clean: Clean) -> Self:
        fields = {
            "kind": record.kind,
            "created_at": record.created_at and record.created_at.isoformat(),
            "user": record.user,
            "text": record.text or record.assistant,
            "files": record.files,
            "links": [attrs.asdict(link) for link in record.notes.links],
            "data": record.data,
            "status": record.status.value,
            "successor": record.notes.successor,
            "managed": record.notes.managed,
            "client": record.source.client,
            "branch": record.source.branch,
            "commit": record.source.commit,
        }
        return sdk.structure(fields, cls).checked(clean)

    def checked(self, clean: Clean) -> Self:
        """Give it as this machine would store it, or raise `Unreadable`."""
        labels = (self.kind, self.successor, self.client, self.branch, self.commit)
        if not (self.kind and all(map(is_label, labels))):
            raise sdk.Unreadable("its kind, successor, client, branch or commit is not valid")
        if not 1 < self.created_at.year < 9999:
            raise sdk.Unreadable("its date is out of range")
        if len(json.dumps(data := _cleaned(self.data, clean, _MAX_DEPTH))) > _MAX_TEXT:
            raise sdk.Unreadable("its data is too large")
        user, text = clean(self.user), clean(self.text)
        if not (user + text).strip():
            raise sdk.Unreadable("it has no text")
        files = tuple(filter(is_in_repository, self.files))[:_MAX_FILES]
        successor = "" if self.status == "active" else self.successor
        links = tuple(filter(_may_leave, self.links))[:_MAX_LINKS]
        return attrs.evolve(
            self, user=user, text=text, data=data, files=files, links=links, successor=successor
        )

    def digests(self) -> list[str]:
        """One for each of `PARTS`."""
        parts = ([getattr(self, name) for name in part] for part in PARTS)
        texts = (json.dumps(part, sort_keys=True, default=attrs.asdict) for part in parts)
        return [hashlib.sha256(text.encode()).hexdigest()[:16] for text in texts]

    def taking(self, part: int, other: "Content") -> Self:
        return attrs.evolve(self, **{name: getattr(other, name) for name in PARTS[part]})

    def as_record(self, memory_id: str, author: str, known: sdk.Record | None) -> sdk.Record:
        """Give it as a copy to receive, with the files and links of `known` that never left."""
        unshared = [file for file in known.files if not is_in_repository(file)] if known else []
        kept = [link for link in known.notes.links if not _may_leave(link)] if known else []
        record = sdk.Record(
            id=memory_id,
            kind=self.kind,
            # A date in the future would make it the newest for ever.
            created_at=min(self.created_at, datetime.now(UTC)),
            user=self.user,
            assistant=self.text if self.user else "",
            text="" if self.user else self.text,
            files=(*self.files, *unshared),
            data=self.data,
            status=sdk.Status(self.status),
            source=sdk.Source(
                client=self.client, branch=self.branch, commit=self.commit, author=author
            ),
        )
        notes = attrs.evolve(
            record.notes, successor=self.successor, managed=self.managed, links=(*self.links, *kept)
        )
        return attrs.evolve(record, notes=notes)


def _cleaned(data: dict[str, object], clean: Clean, depth: int) -> dict[str, object]:
    def cleaned(value: object, depth: int) -> object:
        if not depth:
            raise sdk.Unreadable("its data is nested too deeply")
        match value:
            case str():
                return clean(value)
            case list():
                return [cleaned(item, depth - 1) for item in value]
            case dict():
                return _cleaned(value, clean, depth - 1)
        return value

    return {key: cleaned(value, depth) for key, value in data.items()}
