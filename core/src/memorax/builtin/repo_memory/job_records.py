"""The JSON record of a background job."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import attrs

from memorax import sdk


@attrs.frozen(kw_only=True)
class Record:
    id: str
    state: Literal["running", "succeeded", "failed"] = "running"
    client: str
    action: str
    repository: str
    started_at: datetime
    ended_at: datetime | None = None
    reason: str = ""
    pages: list[str] = attrs.field(factory=list)

    @classmethod
    def read(cls, path: Path) -> "Record":
        try:
            return sdk.parse_json(path.read_bytes(), cls)
        except sdk.Unreadable as error:
            raise sdk.Refusal(f"the job record {path} is damaged: {error}", "delete it.") from error

    def write(self, path: Path) -> None:
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(self.as_json()), "utf-8")
        draft.replace(path)

    def succeeded(self, pages: list[str]) -> "Record":
        return attrs.evolve(self, state="succeeded", ended_at=datetime.now(UTC), pages=pages)

    def failed(self, reason: str) -> "Record":
        return attrs.evolve(self, state="failed", ended_at=datetime.now(UTC), reason=reason)

    def as_json(self) -> dict[str, object]:
        return attrs.asdict(self) | {
            "started_at": self.started_at.isoformat(),
            "ended_at": self.ended_at and self.ended_at.isoformat(),
        }
