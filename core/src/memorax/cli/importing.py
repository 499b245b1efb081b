"""`memorax import`. Files are parsed in this process, so the backend stays free for prompts."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import click

from memorax import sdk
from memorax.capture.commits import read_commits
from memorax.capture.import_file import read_records
from memorax.capture.records import Record
from memorax.cli.output import counted, json_option, print_json, warn
from memorax.cli.progress import progress_bar
from memorax.connection.calls import Json, call
from memorax.plugins.adapter import Adapter
from memorax.plugins.discovery import discover
from memorax.settings import codec
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_BATCH_ITEMS = 200
_BATCH_CHARACTERS = 2_000_000
_STALL_SECONDS = 120


@attrs.define
class Importer:
    home: Home
    outcomes: Counter[str] = attrs.field(factory=Counter)
    scopes: set[str] = attrs.field(factory=set)
    damaged: list[sdk.Damaged] = attrs.field(factory=list)

    def records(self, records: list[Record], *, own_scopes: bool = False) -> None:
        with progress_bar("Storing", len(records)) as show:
            for batch in _batches(records):
                request = {"cwd": os.getcwd(), "records": batch, "own_scopes": own_scopes}
                self._send("import-records", request)
                show(self.outcomes.total())

    def sessions(
        self, adapter: Adapter, sessions: Sequence[sdk.PastSession | sdk.Damaged], into: str = ""
    ) -> None:
        with progress_bar(f"Reading {adapter.client.name} sessions", len(sessions)) as show:
            for done, session in enumerate(sessions, 1):
                if isinstance(session, sdk.Damaged):
                    self._report(session)
                else:
                    self._session(adapter, session, into)
                show(done)

    def wait_for_vectors(self) -> None:
        def missing() -> int:
            return int(
                call(self.home, "progress", {"scopes": list(self.scopes)})["missing_vectors"]
            )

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

    def summary(self) -> str:
        parts = [f"Imported {counted(self.outcomes['stored'], 'memory', 'memories')}"]
        if replaced := self.outcomes["replaced"]:
            parts.append(f"{replaced:,} updated (the earlier text stays in their history)")
        if unchanged := self.outcomes["unchanged"]:
            parts.append(f"{unchanged:,} already known")
        if self.damaged:
            parts.append(f"{counted(len(self.damaged), 'record')} could not be read")
        return "; ".join(parts) + "."

    def _session(self, adapter: Adapter, session: sdk.PastSession, into: str) -> None:
        try:
            if not (session.cwd or into):
                raise sdk.Unreadable("it names no folder; import it by path, from its project")
            turns = adapter.history(session)
        except MemoraxError as error:
            return self._report(sdk.Damaged(record=session.record, cause=str(error)))
        about = {"client": adapter.client.id, "session": session.id, "into": into}
        about["session_folder"] = str(session.cwd or "")
        for batch in _batches(turns):
            self._send("import-turns", {**about, "turns": batch})

    def _report(self, damaged: sdk.Damaged) -> None:
        self.damaged.append(damaged)
        warn("warning", f"{damaged.record} was left out: {damaged.cause}")

    def _send(self, operation: str, request: Json) -> None:
        response = call(self.home, operation, request)
        self.outcomes.update(response["outcomes"])
        self.scopes.update(response["scopes"])


def _batches(items: Sequence[Record | sdk.Turn]) -> Iterator[list[object]]:
    batch: list[object] = []
    size = 0
    for item in items:
        batch.append(codec.converter.unstructure(item))
        size += len(str(batch[-1]))
        if len(batch) == _BATCH_ITEMS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@click.command("import")
@click.argument(
    "path", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--client", metavar="ID", help="Read this client's record at PATH, or all its past.")
@click.option("--git", "from_git", is_flag=True, help="Read this repository's commits.")
@click.option("--all", "own_scopes", is_flag=True, help='Put each line into its own "scope".')
@json_option
@click.pass_obj
def import_memories(
    home: Home,
    path: Path | None,
    client: str | None,
    from_git: bool,
    own_scopes: bool,
    as_json: bool,
) -> None:
    """Import a JSON Lines file, a client's sessions or git history.

    What is already stored is skipped, so an interrupted import can simply be run again.
    """
    if from_git == bool(path or client) or (own_scopes and (client or from_git)):
        raise click.UsageError("give FILE.jsonl [--all], or --client ID [PATH], or --git.")
    importer = Importer(home)
    if client:
        adapter = discover().adapter(client)
        if not adapter.has_history:
            raise MemoraxError(
                f"{adapter.client.name} keeps no readable record of past sessions.",
                "its turns are captured from `memorax setup` on.",
            )
        sessions = adapter.sessions(path and path.absolute())
        importer.sessions(adapter, sessions, into=os.getcwd() if path else "")
    elif path:
        importer.records(read_records(path, own_scopes=own_scopes), own_scopes=own_scopes)
    else:
        importer.records(read_commits(Path.cwd()))
    importer.wait_for_vectors()
    if as_json:
        counts = {name: importer.outcomes[name] for name in ("stored", "replaced", "unchanged")}
        print_json({**counts, "damaged": codec.converter.unstructure(importer.damaged)})
    else:
        click.echo(importer.summary())
    if path and importer.damaged:
        raise click.exceptions.Exit(1)
