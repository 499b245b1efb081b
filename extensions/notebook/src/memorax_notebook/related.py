"""The memories related to a file, a symbol or a memory."""

from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax_notebook import entries, views
from memorax_notebook.entries import Entry
from memorax_notebook.targets import Target
from memorax_notebook.views import Answer

LIMIT = 20


@attrs.frozen
class _Item:
    entry: Entry
    because: str
    """A path, a name or a relation."""
    remarks: tuple[str, ...] = ()
    via: str | None = None
    """The result that it is linked with, unless it is about the subject itself."""


def known_about(host: sdk.Host, target: Target, limit: int = LIMIT) -> Answer:
    """Give up to `limit` memories about the target, and as many that those are linked with."""
    subject = entries.fetch(host, target.id) if target.id else None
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
    links = subject.links if subject else ()
    places = [link for link in links if link.kind is not sdk.LinkKind.MEMORY]
    lines = [f"{link.relation} {link.target}" for link in places]
    for item in items:
        row = views.row(item.entry, *item.remarks)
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
        symbols = [sdk.Definition(target.path, name) for name in names]
        found = host.concerning(symbols=symbols, limit=limit)
    else:
        found = host.concerning(paths=[target.path], limit=limit)
    for each in found:
        yield _Item(entries.of_summary(each), each.because, each.remarks)


def _linked_with(host: sdk.Host, entry: Entry) -> Iterator[_Item]:
    for each in host.links(entry.id):
        if each.status is sdk.Status.ACTIVE:
            yield _Item(entries.of_summary(each.memory), views.label(each))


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
