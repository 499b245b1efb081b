"""The team's LanceDB table, in a bucket or a folder. Many machines write to it at once."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

import attrs
import lancedb
import pyarrow as pa

from memorax import sdk
from memorax.builtin.team.membership import Keys, Membership
from memorax.builtin.team.rows import Cells

FORMAT = 1
TABLE = "memorax_team"
KEEP_VERSIONS = timedelta(hours=1)
"""Far longer than any other member's read or write lasts."""
_FORMAT_KEY = b"memorax_team_format"
_PRIMARY_KEY = {"lance-schema:unenforced-primary-key": "true"}
SCHEMA = pa.schema(
    [
        # Without a primary key, two members who insert one key at once would both succeed.
        pa.field("key", pa.string(), nullable=False, metadata=_PRIMARY_KEY),
        *(pa.field(name, pa.string(), nullable=False) for name in ("stamp", "replaces", "body")),
    ],
    metadata={_FORMAT_KEY: str(FORMAT)},
)
_PATIENCE = {
    "connect_timeout": "3s",
    "timeout": "10s",
    "client_max_retries": "1",
    "client_retry_timeout": "5",
    "download_retry_count": "1",
}
_CAUSES = {
    r"\b40[13]\b|AccessDenied|Forbidden": "refused the keys, or they lack a permission",
    r"NoSuchBucket": "has no such bucket",
    r"error sending request|timed out|HttpError \{": "does not answer",
}


@attrs.frozen
class Store:
    """Every method raises only `Refusal`."""

    _member: Membership
    _table: Any

    @classmethod
    def open(cls, member: Membership, keys: Keys, *, create: bool = False) -> Self:
        """Open it as it is now. Later commits of others are seen only when writing."""
        if not (member.is_bucket or create or Path(member.store).is_dir()):
            raise sdk.Refusal(f"the team store {member.store} is not there.")
        options = _options(member, keys)
        with _explained(member):
            database = lancedb.connect(member.store, storage_options=options)
            if create and TABLE not in database.list_tables().tables:
                database.create_table(TABLE, schema=SCHEMA, exist_ok=True)
            table = database.open_table(TABLE, storage_options=options)
            found = (table.schema.metadata or {}).get(_FORMAT_KEY, b"")
        if not found.isdigit():
            raise sdk.Refusal(f"{member.store} holds a table {TABLE} that is no team store.")
        if int(found) > FORMAT:
            raise sdk.Refusal(
                f"the team store has format {int(found)}, and this MemoraX reads {FORMAT}.",
                "run `memorax update`.",
            )
        return cls(member, table)

    @property
    def version(self) -> int:
        with _explained(self._member):
            return int(self._table.version)

    def stamps(self, keys: Sequence[str] | None = None) -> dict[str, str]:
        return {row["key"]: row["stamp"] for row in self._read(["key", "stamp"], keys)}

    def rows(self, keys: Sequence[str]) -> dict[str, Cells]:
        return {row["key"]: Cells(**row) for row in self._read(SCHEMA.names, keys)}

    def write(self, rows: Sequence[Cells]) -> set[str]:
        """Give the stamps of those that were written. The others lost a race."""
        batch = pa.Table.from_pylist([attrs.asdict(row) for row in rows], schema=SCHEMA)
        with _explained(self._member):
            merge = self._table.merge_insert("key").when_not_matched_insert_all()
            merge.when_matched_update_all(where="target.stamp = source.replaces").execute(batch)
        return set(self.stamps([row.key for row in rows]).values())

    def compact(self) -> None:
        """Rewrite the files that hold replaced rows, and drop versions that nobody still reads."""
        with _explained(self._member):
            # Never `delete_unverified`: it would take files that another member is committing.
            self._table.optimize(
                cleanup_older_than=KEEP_VERSIONS,
                compaction_options={
                    "target_rows_per_fragment": 2000,
                    "materialize_deletions_threshold": 0.0,
                },
            )

    def _read(self, columns: list[str], keys: Sequence[str] | None) -> list[dict[str, str]]:
        with _explained(self._member):
            query = self._table.search().select(columns).limit(None)
            if keys is not None:
                query = query.where(lancedb.col("key").isin(list(keys)))
            # Sorted, so that all members pick the same row if a key is ever there twice.
            return list(query.to_arrow().sort_by("stamp").to_pylist())


def _options(member: Membership, keys: Keys) -> dict[str, str]:
    if not member.is_bucket:
        return {"local_fsync": "true"}
    # LanceDB fills in what is left out from the environment, which may be another account's.
    blanks = {"aws_session_token": ""} if "AWS_SESSION_TOKEN" in os.environ else {}
    return {
        **_PATIENCE,
        **blanks,
        **{f"aws_{name}": value for name, value in attrs.asdict(keys).items() if value},
        "aws_endpoint": member.endpoint,
        "aws_endpoint_url_s3": member.endpoint,
        "aws_region": member.region,
        "allow_http": str(member.endpoint.startswith("http://")).lower(),
    }


@contextlib.contextmanager
def _explained(member: Membership) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, OSError) as error:
        said = "".join(filter(str.isprintable, " ".join(str(error).split())))
        known = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, said))
        where = f"{member.store} at {member.endpoint}" if member.is_bucket else member.store
        raise sdk.Refusal(
            f"the team store {where} {next(known, f'failed: {said[:300]}')}.",
            "check its address and your access. `memorax team join` saves new keys.",
        ) from error
