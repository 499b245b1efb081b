"""Store an index in LanceDB.

All of it can be made again, so a damaged table simply starts afresh.
"""

import logging
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import lancedb
import pyarrow as pa

from memorax_code.facts import VERSION, FileFacts
from memorax_code.indexer.reader import Reading
from memorax_code.indexer.redaction import with_free_words, without_free_words

_T = TypeVar("_T")
_Row = Mapping[str, Any]
_FILES = pa.schema(
    {
        "key": pa.string(),
        "stamp": pa.list_(pa.int64()),
        "digest": pa.binary(),
        "facts": pa.large_binary(),
    }
)
_VECTORS = pa.schema({"key": pa.string(), "vector": pa.binary()})
_COMMITS_PER_COMPACTION = 20
_KEYS_PER_DELETE = 2000
_CACHE_BYTES = 1 << 20
logger = logging.getLogger(__name__)


class _Table:
    """Rows by key, for one writer."""

    def __init__(self, folder: Path, name: str, schema: pa.Schema) -> None:
        self._folder, self._name, self._schema = folder, name, schema
        self._path = folder / f"{name}.lance"
        self._table: Any = None
        self._keys: set[str] = set()
        self._commits = 0

    def load(self, decode: Callable[[_Row], _T]) -> dict[str, _T]:
        session = lancedb.Session(
            index_cache_size_bytes=_CACHE_BYTES, metadata_cache_size_bytes=_CACHE_BYTES
        )
        database = lancedb.connect(self._folder, session=session)
        if self._path.exists():
            try:
                self._table = database.open_table(self._name)
                rows = {row["key"]: decode(row) for row in self._table.to_arrow().to_pylist()}
                if len(self._table.list_versions()) > 1:
                    self._compact()
            except Exception:
                logger.exception("%s is damaged and starts afresh", self._path)
                shutil.rmtree(self._path)
            else:
                self._keys = set(rows)
                return rows
        self._table = database.create_table(self._name, schema=self._schema)
        return {}

    def write(self, rows: Sequence[_Row], removed: Iterable[str]) -> None:
        keys = {row["key"] for row in rows}
        outdated = list(self._keys & {*removed, *keys})
        for start in range(0, len(outdated), _KEYS_PER_DELETE):
            self._table.delete(lancedb.col("key").isin(outdated[start : start + _KEYS_PER_DELETE]))
        self._keys = self._keys.difference(outdated) | keys
        if rows:
            self._table.add(pa.Table.from_pylist(rows, schema=self._schema))
        self._commits += bool(rows or outdated)
        if self._commits >= _COMMITS_PER_COMPACTION:
            self._compact()

    def _compact(self) -> None:
        self._commits = 0
        self._table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)


class Storage:
    def __init__(self, folder: Path) -> None:
        name = f"files-{VERSION}"
        for table in folder.glob("files-*.lance"):
            if table.stem != name:
                shutil.rmtree(table)
        self._files = _Table(folder, name, _FILES)
        self._vectors = _Table(folder, "vectors", _VECTORS)

    def readings(self, source: Callable[[str], bytes]) -> dict[str, Reading]:
        def decode(row: _Row) -> Reading:
            facts = with_free_words(FileFacts.loads(row["facts"]), source(row["key"]))
            return Reading(row["key"], tuple(row["stamp"]), row["digest"], facts=facts)

        return self._files.load(decode)

    def vectors(self) -> dict[str, bytes]:
        return self._vectors.load(lambda row: row["vector"])

    def save_readings(self, changes: Mapping[str, Reading | None]) -> None:
        rows = [
            {
                "key": path,
                "stamp": each.stamp,
                "digest": each.digest,
                "facts": without_free_words(each.facts).dumps(),
            }
            for path, each in changes.items()
            if each and each.facts
        ]
        self._files.write(rows, changes)

    def save_vectors(self, added: Mapping[str, bytes], removed: Iterable[str]) -> None:
        self._vectors.write([{"key": key, "vector": each} for key, each in added.items()], removed)
