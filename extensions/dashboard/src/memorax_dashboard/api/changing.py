"""The changes that a page may make. Only these fields reach the backend, so none can erase."""

from typing import ClassVar

import attrs

from memorax_dashboard.api.asking import Ask
from memorax_dashboard.api.memory import Record


@attrs.frozen
class Change:
    operation: ClassVar[str]


@attrs.frozen(kw_only=True)
class _Write(Change):
    operation = "write"
    id: str = ""
    kind: str = ""
    text: str | None = None
    data: dict[str, str] = attrs.field(factory=dict)
    expected_revision: int | None = None


@attrs.frozen
class _Judge(Change):
    operation = "judge"
    id: str
    verdict: str


@attrs.frozen
class _Resolve(Change):
    operation = "resolve"
    keep: str
    other: str
    keep_both: bool = False


@attrs.frozen
class _Forget(Change):
    operation = "forget"
    ids: tuple[str, ...]


@attrs.frozen
class _Restore(_Forget):
    operation = "restore"


CHANGES: dict[str, type[Change]] = {
    f"api/{kind.operation}": kind for kind in (_Write, _Judge, _Resolve, _Forget, _Restore)
}


@attrs.frozen
class _Outcome:
    written: bool = True
    record: Record | None = None


def carry_out(ask: Ask, change: Change) -> _Outcome:
    outcome = ask.call(change.operation, _Outcome, **attrs.asdict(change))
    return attrs.evolve(outcome, record=outcome.record and outcome.record.with_recent_history())
