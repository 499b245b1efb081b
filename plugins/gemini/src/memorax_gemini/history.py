"""List past sessions, and read their turns."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from memorax import sdk
from memorax_gemini import records
from memorax_gemini.exchanges import Session
from memorax_gemini.settings import projects


def sessions(config_home: Path, record: Path | None) -> Iterator[sdk.PastSession | sdk.Damaged]:
    by_hash = {hashlib.sha256(path.encode()).hexdigest(): path for path in projects(config_home)}
    for path in [record] if record else _all_records(config_home):
        try:
            header = records.header(path)
            marker = path.parent.parent / ".project_root"
            root = marker.read_text("utf-8").strip() if marker.is_file() else None
            updated_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        except (OSError, UnicodeError, sdk.Unreadable) as error:
            yield sdk.Damaged(record=path, cause=str(error))
            continue
        if header.kind != "subagent":
            cwd = Path(root) if (root := root or by_hash.get(header.project_hash)) else None
            yield sdk.PastSession(id=header.session, cwd=cwd, record=path, updated_at=updated_at)


def turns(record: Path) -> Iterator[sdk.Turn | sdk.Skipped]:
    session = Session.of(records.forward(record))
    for exchange in session.exchanges:
        yield sdk.Skipped(sdk.SkipReason.ROLLED_BACK) if exchange.is_rewound else exchange.outcome()
    yield from [sdk.Skipped(sdk.SkipReason.DAMAGED)] * session.damaged_lines


def _all_records(config_home: Path) -> Iterator[Path]:
    for path in sorted(config_home.glob("tmp/*/chats/session-*.json*")):
        # Resuming an older record copies it into a newer one, beside it.
        is_current = records.is_older(path) and not path.with_suffix(".jsonl").exists()
        if path.suffix == ".jsonl" or is_current:
            yield path
