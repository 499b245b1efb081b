"""The changes that a page may make. Only these fields reach the backend, so none can erase."""

import abc

import attrs

from memorax import sdk
from memorax_dashboard.api.rows import with_recent_history


@attrs.frozen
class Outcome:
    written: bool = True
    record: sdk.Record | None = None


class Change(abc.ABC):
    @abc.abstractmethod
    def apply(self, project: sdk.Connection) -> Outcome: ...


@attrs.frozen(kw_only=True)
class _Write(Change):
    id: str = ""
    kind: str = ""
    text: str | None = None
    data: dict[str, str] = attrs.field(factory=dict)
    expected_revision: int | None = None

    def apply(self, project: sdk.Connection) -> Outcome:
        done = project.write(
            id=self.id,
            kind=self.kind,
            text=self.text,
            data=dict(self.data),
            expected_revision=self.expected_revision,
        )
        return Outcome(done.written, done.record and with_recent_history(done.record))


@attrs.frozen
class _Judge(Change):
    id: str
    verdict: sdk.Judgement

    def apply(self, project: sdk.Connection) -> Outcome:
        project.judge(self.id, self.verdict)
        return Outcome()


@attrs.frozen
class _Resolve(Change):
    keep: str
    other: str
    keep_both: bool = False

    def apply(self, project: sdk.Connection) -> Outcome:
        project.resolve(self.keep, self.other, keep_both=self.keep_both)
        return Outcome()


@attrs.frozen
class _Forget(Change):
    ids: tuple[str, ...]

    def apply(self, project: sdk.Connection) -> Outcome:
        project.forget(self.ids)
        return Outcome()


@attrs.frozen
class _Restore(Change):
    ids: tuple[str, ...]

    def apply(self, project: sdk.Connection) -> Outcome:
        project.restore(self.ids)
        return Outcome()


BY_PATH: dict[str, type[Change]] = {
    "api/forget": _Forget,
    "api/judge": _Judge,
    "api/resolve": _Resolve,
    "api/restore": _Restore,
    "api/write": _Write,
}
