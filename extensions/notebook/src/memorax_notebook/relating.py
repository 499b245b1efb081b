"""What is known about a file, a symbol or a memory."""

from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax_notebook import stored, wording
from memorax_notebook.entries import MEMORY
from memorax_notebook.reading import Answer, label
from memorax_notebook.stored import Entry
from memorax_notebook.targets import Target

LIMIT = 20


@attrs.frozen(kw_only=True)
class _Concern(Entry):
    because: str
    remarks: tuple[str, ...]


@attrs.frozen
class _Item:
    entry: Entry
    because: str
    remarks: tuple[str, ...] = ()
    via: str | None = None
    """The result that it is linked with, unless it is about the subject itself."""


def related(host: sdk.Host, target: Target, limit: int = LIMIT) -> Answer:
    """Give up to `limit` memories about the target, and as many that those are linked with."""
    subject = stored.fetch(host, target.id) if target.id else None
    about = _linked_with(host, subject) if subject else _concerning(host, target, limit)
    direct = list({item.entry.id: item for item in about}.values())[:limit]
    seen = {item.entry.id for item in direct} | ({subject.id} if subject else set())
    items, room = [], limit
    for item in direct:
        items.append(item)
        for further in _linked_with(host, item.entry) if room else ():
            if room and further.entry.id not in seen:
                seen.add(further.entry.id)
                items.append(attrs.evolve(further, via=item.entry.id))
                room -= 1
    places = [link for link in subject.links if link.kind != MEMORY] if subject else []
    lines = [f"{link.relation} {link.target}" for link in places]
    for item in items:
        row = wording.row(item.entry, *item.remarks)
        lines.append(f"{'  ' * bool(item.via)}{item.because} {row}" if subject or item.via else row)
    json: dict[str, object] = {
        "results": [_json(item) for item in items],
        "links": [attrs.asdict(link) for link in places],
    }
    return Answer(json, lines)


def _concerning(host: sdk.Host, target: Target, limit: int) -> Iterator[_Item]:
    if target.name:
        # Anchors know a method by its own name, without its class.
        names = dict.fromkeys((target.name, target.name.rpartition(".")[2]))
        symbols = [{"path": target.path, "name": name} for name in names]
        found = host.call("concerning", symbols=symbols, limit=limit)
    else:
        found = host.call("concerning", paths=[target.path], limit=limit)
    for each in sdk.structure(found["results"], list[_Concern]):
        yield _Item(each, each.because, each.remarks)


def _linked_with(host: sdk.Host, entry: Entry) -> Iterator[_Item]:
    for each in stored.neighbours(host, entry):
        if each.status == stored.ACTIVE:
            yield _Item(each.memory, label(each))


def _json(item: _Item) -> dict[str, object]:
    entry = item.entry
    return {
        "id": entry.id,
        "kind": entry.kind,
        "text": entry.text,
        "created_at": entry.created_at.isoformat(),
        "data": entry.data,
        "remarks": item.remarks,
        "because": item.because,
        "via": item.via,
    }
