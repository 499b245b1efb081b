"""List and read past sessions, each in `session-state/<session>/events.jsonl`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from memorax import sdk
from memorax_copilot import records
from memorax_copilot.exchanges import exchanges_of


def session_in(path: Path) -> sdk.PastSession | sdk.Damaged:
    try:
        updated_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        first = records.parse(next(sdk.lines_forward(path), b""))
        start = first.data if isinstance(first.data, records.Start) else _recovered(path)
    except OSError as error:
        return sdk.Damaged(record=path, cause=str(error))
    if not (start and start.session):
        return sdk.Damaged(record=path, cause="no line names a session of GitHub Copilot CLI")
    cwd = Path(start.context.cwd) if start.context.cwd else None
    return sdk.PastSession(
        id=start.session, cwd=cwd, record=path, updated_at=updated_at, version=start.version
    )


def turns_in(path: Path) -> Iterator[sdk.Turn | sdk.Skipped]:
    damaged: list[sdk.Skipped] = []

    def readable() -> Iterator[records.Record]:
        for record in map(records.parse, sdk.lines_forward(path)):
            if record is records.DAMAGED:
                damaged.append(sdk.Skipped(sdk.SkipReason.DAMAGED))
            yield record

    yield from (exchange.turn() for exchange in exchanges_of(readable()))
    yield from damaged


def _recovered(path: Path) -> records.Start | None:
    """Take what a damaged first line held from `workspace.yaml`, where that has it unquoted."""
    workspace = path.with_name("workspace.yaml")
    if not workspace.is_file():
        return None
    lines = workspace.read_text("utf-8", errors="replace").splitlines()
    fields = {key: value for key, _, value in (line.partition(": ") for line in lines)}
    cwd = fields.get("cwd", "")
    context = records.Context(cwd=cwd if Path(cwd).is_absolute() else None)
    return records.Start(sessionId=fields.get("id", ""), context=context)
