"""The changes that a page may make. Only these fields reach the backend, so none can erase."""

import abc

import attrs

from memorax import sdk
from memorax_dashboard.api.rows import with_recent_history


@attrs.frozen
class Outcome:
    written: bool = True
    record: sdk.Record | None = None
    is_masked: bool = False
    """Redaction changed the text on its way in."""


class Change(abc.ABC):
    @abc.abstractmethod
    def apply(self, project: sdk.Connection) -> Outcome: ...


def _saved(record: sdk.Record, given: str | None) -> Outcome:
    is_masked = given is not None and given.strip() != (record.text or record.assistant).strip()
    return Outcome(True, with_recent_history(record), is_masked)


@attrs.frozen
class _Add(Change):
    text: str
    everywhere: bool = False

    def apply(self, project: sdk.Connection) -> Outcome:
        added = project.add(self.text, everywhere=self.everywhere)
        return _saved(project.show(added.id), self.text)


@attrs.frozen(kw_only=True)
class _Write(Change):
    id: str = ""
    kind: str = ""
    text: str | None = None
    data: dict[str, str] = attrs.field(factory=dict)
    """An empty value removes its key."""
    link: tuple[sdk.Link, ...] = ()
    unlink: tuple[sdk.Link, ...] = ()
    expected_revision: int | None = None

    def apply(self, project: sdk.Connection) -> Outcome:
        done = project.write(
            id=self.id,
            kind=self.kind,
            text=self.text,
            data={key: value or None for key, value in self.data.items()},
            link=self.link,
            unlink=self.unlink,
            expected_revision=self.expected_revision,
        )
        return _saved(done.record, self.text) if done.written and done.record else Outcome(False)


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
    "api/add": _Add,
    "api/forget": _Forget,
    "api/judge": _Judge,
    "api/resolve": _Resolve,
    "api/restore": _Restore,
    "api/write": _Write,
}
