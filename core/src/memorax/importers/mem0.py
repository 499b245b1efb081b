"""What mem0's `get_all()` returns, saved as JSON."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Notes, Record, Source
from memorax.capture.json_file import read_json
from memorax.importers.bundle import HERE, Bundle, Found, Remark, changed_at, first_date
from memorax.settings.codec import derive_id
from memorax.settings.errors import MemoraxError
from memorax.text.dates import parse_date

_DEFAULT_PAGE = 20
_HINT = "save the result of mem0's `get_all()` with `json.dump`."


@attrs.frozen(kw_only=True)
class _Item:
    memory: str
    id: object = None
    created_at: object = None
    updated_at: object = None
    role: str | None = None
    user_id: object = None
    metadata: object = None


def read(path: Path) -> Iterator[Found]:
    found = read_json(path)
    page = found if isinstance(found, dict) else {"results": found}
    if not isinstance(items := page.get("results"), list):
        raise MemoraxError(f'{path} holds no list of "results". Nothing was imported.', _HINT)
    records = []
    for number, item in enumerate(items, 1):
        try:
            records += _records(sdk.structure(item, _Item), path)
        except (MemoraxError, ValueError) as error:
            raise MemoraxError(
                f"{path}, item {number}: {error}. Nothing was imported.", _HINT
            ) from error
    if page.get("next") or len(items) == _DEFAULT_PAGE:
        yield Remark(f"{path} may be only the first page. `get_all(top_k=10000)` gives more.")
    yield Bundle(HERE, records, path, is_whole=False)


def _records(item: _Item, path: Path) -> list[Record]:
    if not item.memory.strip():
        return []
    data = {"user_id": item.user_id, "metadata": item.metadata}
    date = parse_date(item.created_at) if item.created_at else first_date(item.updated_at)
    record = Record(
        id=derive_id("mem0", str(item.id)) if item.id else "",
        text=item.memory,
        created_at=date or changed_at(path),
        source=Source(client="mem0"),
        # Only with `infer=False` does it keep a message as it was, and name its role.
        notes=Notes(by_model=item.role != "user"),
        data={key: value for key, value in data.items() if value},
    )
    return [record]
