"""Which revision of each client's reader has been over its past sessions."""

from collections.abc import Collection, Iterable
from datetime import datetime

from memorax import sdk
from memorax.lifecycle.setup_record import SetupRecord
from memorax.lifecycle.verification import connected_at
from memorax.plugins.adapter import Adapter
from memorax.settings.home import Home


def note_read(home: Home, adapters: Iterable[Adapter]) -> None:
    record = SetupRecord.read(home)
    readers = {each.client.id: each.client.reader for each in adapters}
    if record.connected and not readers.items() <= record.readers.items():
        record.readers |= readers
        record.write(home)


def note_first_setup(
    home: Home, adapters: Collection[Adapter], with_history: bool, withheld: Iterable[str]
) -> None:
    note_read(home, adapters)
    record, clients = SetupRecord.read(home), [each.client.id for each in adapters]
    declined = [client for client in record.without_history if client not in clients]
    record.without_history = declined if with_history else [*declined, *clients]
    record.withheld = sorted({*record.withheld, *withheld})
    record.write(home)


def outdated(home: Home, adapters: Iterable[Adapter]) -> list[Adapter]:
    """Give the connected clients whose reader now finds turns that it used to miss."""
    record = SetupRecord.read(home)
    return [
        each
        for each in adapters
        if each.has_history
        and each.client.id in record.connected
        and each.client.reader > record.readers.get(each.client.id, 1)
    ]


def history_wanted_until(home: Home, client: str, session: str) -> datetime | None:
    """Until setup, only an import could bring a turn. None if the user kept it out of that."""
    record = SetupRecord.read(home)
    is_declined = client in record.without_history or session in record.withheld
    return None if is_declined else connected_at(home, client)


def offer(home: Home, adapters: Iterable[Adapter]) -> sdk.Finding | None:
    names = [each.client.name for each in outdated(home, adapters) if each.sessions(None)]
    if not names:
        return None
    return sdk.Finding(
        problem=f"this version reads turns of {', '.join(names)} that earlier ones missed.",
        hint="`memorax import --missed` adds them, without what you kept out or erased.",
    )
