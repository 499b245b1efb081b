"""Feed an import to the backend. Files are read here, so the backend stays free for prompts."""

import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import attrs

from memorax import sdk
from memorax.api.backend import ProgressRequest
from memorax.api.imports import (
    FollowCommitsRequest,
    Import,
    Imported,
    ImportNotesRequest,
    ImportRecordsRequest,
    ImportTurnsRequest,
)
from memorax.api.records import Record
from memorax.capture.commits import read_commits
from memorax.cli.import_report import ImportReport
from memorax.cli.output import progress_bar, warn
from memorax.connection.client import ask
from memorax.lifecycle.reader_revisions import history_wanted_until
from memorax.plugins.adapter import Adapter
from memorax.scope.places import read_place
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import counted

_BATCH_ITEMS = 200
_BATCH_CHARACTERS = 2_000_000
_STALL_SECONDS = 120
_Item = TypeVar("_Item", Record, sdk.Turn)


@attrs.define
class Importer:
    home: Home
    source: str
    """What is read, as `import --list` will show it."""
    only_missed: bool = False
    report: ImportReport = attrs.field(factory=ImportReport)
    scopes: set[str] = attrs.field(factory=set)
    _begun: Import = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        folder = str(read_place(Path.cwd()).main_root)
        self._begun = Import(id=secrets.token_hex(4), source=self.source, folder=folder)

    def commits(self, since: datetime | None, *, follow: bool) -> None:
        self.records(read_commits(Path.cwd(), since), from_git=True)
        request = FollowCommitsRequest(begun=self._begun, since=since, follow=follow)
        if follower := ask(self.home, request).id:
            self.report.id, self.report.follows = follower, True

    def records(
        self, records: list[Record], *, own_scopes: bool = False, from_git: bool = False
    ) -> None:
        with progress_bar("Storing", len(records)) as show:
            for batch in _batches(records):
                self._send(
                    ImportRecordsRequest(records=batch, own_scopes=own_scopes, from_git=from_git)
                )
                show(self.report.outcomes.total())

    def notes(
        self, folder: Path | None, records: list[Record], holding: dict[str, list[str]]
    ) -> None:
        """Without a folder, they hold in all projects."""
        request = ImportNotesRequest(everywhere=folder is None)
        with progress_bar("Storing", len(records)) as show:
            for done, batch in enumerate(_batches(records)):
                if self._send(attrs.evolve(request, records=batch), folder).withheld:
                    self.report.kept_out += len(batch)
                show(done * _BATCH_ITEMS + len(batch))
        if holding:
            self._send(attrs.evolve(request, holding=holding), folder)

    def sessions(self, sessions: Iterable[tuple[Adapter, sdk.PastSession]], into: str = "") -> None:
        # Oldest first, so that a turn belongs to its own session rather than to a fork.
        ordered = sorted(sessions, key=lambda pair: pair[1].updated_at)
        answered: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
        with progress_bar("Reading past sessions", len(ordered)) as show:
            for done, (adapter, session) in enumerate(ordered, 1):
                if (turns := self._read(adapter, session)) is not None:
                    self._store(adapter, session, turns, into)
                    has_answer = any(not turn.unfinished for turn in turns)
                    answered[adapter.client.name, session.version].append(has_answer)
                show(done)
        for (client, version), results in answered.items():
            # Among others, a session or two may well have ended before their first answer.
            if not any(results) and (len(results) > 2 or len(answered) == 1):
                writer = f"{client} {version}".strip()
                problem = f"no finished turn in {counted(len(results), 'session')} of {writer}."
                warn("warning", problem, "if there are some, run `memorax update` and try again.")

    def wait_for_vectors(self) -> None:
        def missing() -> int:
            return ask(self.home, ProgressRequest(list(self.scopes))).missing_vectors

        total = left = missing()
        last_change = time.monotonic()
        with progress_bar("Embedding", total) as show:
            while left:
                time.sleep(0.05 if total < _BATCH_ITEMS else 0.5)
                if (now_left := missing()) != left:
                    left, last_change = now_left, time.monotonic()
                elif time.monotonic() - last_change > _STALL_SECONDS:
                    raise MemoraxError(
                        "all text is stored, but embedding has stalled.", "see `memorax logs`."
                    )
                show(total - left)

    def leave_out(self, records: Iterable[sdk.Damaged]) -> None:
        for damaged in records:
            self.report.damaged.append(damaged)
            warn("warning", f"{damaged.record} was left out: {damaged.cause}")

    def _read(self, adapter: Adapter, session: sdk.PastSession) -> list[sdk.Turn] | None:
        try:
            found = adapter.history(session)
        except MemoraxError as error:
            self.leave_out([sdk.Damaged(record=session.record, cause=str(error))])
            return None
        turns = [each for each in found if isinstance(each, sdk.Turn)]
        reasons = Counter(str(each.reason) for each in found if isinstance(each, sdk.Skipped))
        if damaged := reasons.pop(sdk.SkipReason.DAMAGED, 0):
            self.report.damaged_lines += damaged
            warn("warning", f"{session.record}: {counted(damaged, 'damaged line')} passed over.")
        self.report.left_out += reasons
        self.report.sessions += 1
        self.report.turns += len(turns) + reasons.total()
        self.report.empty += not (turns or reasons)
        return turns

    def _store(
        self, adapter: Adapter, session: sdk.PastSession, turns: list[sdk.Turn], into: str
    ) -> None:
        client = adapter.client.id
        until = history_wanted_until(self.home, client, session.id) if self.only_missed else None
        request = ImportTurnsRequest(
            client=client,
            session=session.id,
            session_folder=str(session.cwd or ""),
            into=into,
            remote=session.remote,
            only_missed=self.only_missed,
            history_until=until,
            turns=[],
        )
        for batch in _batches(turns):
            if self._send(attrs.evolve(request, turns=batch)).withheld:
                self.report.withheld += 1
                self.report.left_out["project_rule"] += len(turns)
                return

    def _send(
        self,
        request: ImportNotesRequest | ImportRecordsRequest | ImportTurnsRequest,
        folder: Path | None = None,
    ) -> Imported:
        response = ask(self.home, attrs.evolve(request, begun=self._begun), cwd=folder)
        if response.can_be_undone:
            self.report.id = self._begun.id
        self.scopes.update(response.scopes)
        self.report.outcomes.update({str(k): count for k, count in response.outcomes.items()})
        self.report.left_out.update(response.left_out)
        self.report.unfinished += response.unfinished
        self.report.plans += response.plans
        self.report.lessons += response.lessons
        self.report.archived += response.archived
        return response


def _batches(items: Sequence[_Item]) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += len(repr(item))
        if len(batch) == _BATCH_ITEMS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
