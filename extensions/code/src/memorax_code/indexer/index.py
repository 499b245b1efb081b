"""One work tree's index: refresh it, search it, and save it in the background."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from memorax import sdk
from memorax_code.graph import Graph, Settings
from memorax_code.indexer.reader import Reading, read_all
from memorax_code.indexer.redaction import redacted
from memorax_code.indexer.source_files import Listing
from memorax_code.indexer.stamps import stamp_of
from memorax_code.indexer.storage import Storage
from memorax_code.indexer.watcher import Watch
from memorax_code.lookups import described
from memorax_code.questions import Workspace
from memorax_code.search.corpus import Corpus

_FILES_PER_STEP, _VECTORS_PER_STEP, _VECTORS_PER_SAVE = 20, 32, 1000
_MAX_QUERY_CHARACTERS = 2000


class Index:
    """Hold `lock` for all but `save`, `prepare_search` and `close`, which take it briefly."""

    def __init__(
        self, host: sdk.HomeHost, root: Path, folder: Path, on_change: Callable[[], None]
    ) -> None:
        self.lock = threading.RLock()
        self.workspace = Workspace(root, Graph(Settings(root)))
        self.is_suspect = False
        """The watch has seen something since the last refresh."""
        self._host, self._on_change = host, on_change
        self._watch = Watch(root, self._suspect)
        self._listing: Listing | None = None
        self._readings: dict[str, Reading] = {}
        self._hidden: dict[str, set[str]] = {}
        """Names that a file lost only as it became unparsable."""
        self._corpus = Corpus(self.workspace, {})
        self._storage = Storage(folder)
        self._saving = threading.Lock()
        self._unsaved: dict[str, Reading | None] = {}
        self._new_vectors: dict[str, bytes] = {}
        self._unused_vectors: list[str] = []
        self._is_loaded = self._is_closed = self._is_pruned = False

    @property
    def is_ready(self) -> bool:
        return self._listing is not None

    def refresh(self, *, relist: bool = False) -> int:
        """Compare with the files, which is cheap, and give the number that had to be parsed."""
        if self._is_closed:
            raise sdk.Refusal("the code index was removed.", "run `memorax code index`.")
        root, listing, self.is_suspect = self.workspace.root, self._listing, False
        if relist or not (listing and listing.is_current()):
            listing = Listing(root)
            self._load()
            for path in self._readings.keys() - set(listing.files):
                self._drop(path)
            self._watch.cover(listing.folders)
        prefix, readings, parsed = os.path.join(root, ""), self._readings, 0
        changed = {
            path: known.digest if known else b""
            for path in listing.files
            if not (known := readings.get(path)) or known.stamp != stamp_of(prefix + path)
        }
        for reading in read_all(str(root), changed):
            parsed += reading.facts is not None
            self._take(reading)
        if self.workspace.graph.refresh_settings():
            self.workspace.cache.clear()
        self._listing = listing
        if self._unsaved or self._corpus.unread:
            self._on_change()
        return parsed

    def report(self) -> dict[str, Any]:
        readings = sorted(self._readings.items())
        facts = [reading.facts for _, reading in readings if reading.facts]
        skipped = {path: reading.skipped for path, reading in readings if reading.skipped}
        skipped |= self._listing.skipped if self._listing else {}
        return {
            "root": str(self.workspace.root),
            "files": len(facts),
            "symbols": sum(len(each.symbols) for each in facts),
            "skipped": [{"path": path or ".", "reason": skipped[path]} for path in sorted(skipped)],
            "syntax_errors": [each.path for each in facts if each.has_errors],
        }

    def definitions(self, names: Sequence[str]) -> dict[str, list[str]]:
        named = self.workspace.graph.named
        return {
            name: sorted(
                {symbol.path for symbol in named(name) if symbol.kind != "section"}
                | {path for path, hidden in self._hidden.items() if name in hidden}
            )
            for name in names
        }

    def search(self, query: str, limit: int) -> dict[str, Any]:
        query = query[:_MAX_QUERY_CHARACTERS]
        vectors = self._host.embed([query]) if self._corpus.vectors else None
        return described(self._corpus.search(query, vectors[0] if vectors else None, limit))

    def prepare_search(self) -> bool:
        """Do a short step towards keywords and vectors for all, and say if there was any to do."""
        corpus = self._corpus
        with self._saving, self.lock:
            if self._is_closed or not self.is_ready:
                return False
            if corpus.unread:
                corpus.read(_FILES_PER_STEP)
                return True
            if not self._is_pruned:
                self._unused_vectors += corpus.drop_unused()
                self._is_pruned = True
            batch = list(itertools.islice(corpus.unembedded, _VECTORS_PER_STEP))
            texts = [corpus.unembedded[key] for key in batch]
        if not (texts and (vectors := self._host.embed([self._host.clean(t) for t in texts]))):
            return False
        with self.lock:
            for key, vector in zip(batch, vectors, strict=True):
                corpus.vectors[key] = self._new_vectors[key] = vector
                corpus.unembedded.pop(key, None)
        if len(self._new_vectors) >= _VECTORS_PER_SAVE:
            self.save()
        return True

    def save(self) -> None:
        """What a failure or a crash keeps from the disk is made again at the next start."""
        with self._saving:
            with self.lock:
                if self._is_closed or not self._is_loaded:
                    return
                readings, self._unsaved = self._unsaved, {}
                vectors, self._new_vectors = self._new_vectors, {}
                unused, self._unused_vectors = self._unused_vectors, []
            self._storage.save_readings(readings)
            self._storage.save_vectors(vectors, unused)

    def close(self) -> None:
        with self._saving, self.lock:
            self._is_closed = True
            self._watch.close()

    def _suspect(self) -> None:
        self.is_suspect = True
        self._on_change()

    def _load(self) -> None:
        if not self._is_loaded:
            self._readings = self._storage.readings(self.workspace.source)
            self._corpus.vectors = self._storage.vectors()
            for path, reading in self._readings.items():
                if reading.facts:
                    self.workspace.graph.put(reading.facts)
                    self._corpus.outdate(path)
            self._is_loaded = True

    def _take(self, reading: Reading) -> None:
        path, before = reading.path, self._readings.get(reading.path)
        if before and (before.digest, before.skipped) == (reading.digest, reading.skipped):
            if before.stamp != reading.stamp:
                self._readings[path] = self._unsaved[path] = before._replace(stamp=reading.stamp)
            return
        if before:
            self._note_hidden(before, reading)
        if reading.facts:
            reading = reading._replace(facts=(facts := redacted(reading.facts, self._host.clean)))
            self.workspace.graph.put(facts)
        elif before and before.facts:
            self.workspace.graph.remove(path)
        self._readings[path] = self._unsaved[path] = reading
        self._outdate(path)

    def _note_hidden(self, before: Reading, now: Reading) -> None:
        names = self._hidden.pop(now.path, set())
        if now.facts and not now.facts.has_errors:
            return
        # Some files never parse cleanly, and what they lose is really gone.
        if before.facts and not before.facts.has_errors:
            names = {symbol.name for symbol in before.facts.symbols if symbol.kind != "section"}
        if now.facts:
            source = self.workspace.source(now.path)
            names = {name for name in names if name.encode() in source}
        self._hidden[now.path] = names

    def _drop(self, path: str) -> None:
        if self._readings.pop(path).facts:
            self.workspace.graph.remove(path)
        self._hidden.pop(path, None)
        self._unsaved[path] = None
        self._outdate(path)

    def _outdate(self, path: str) -> None:
        self.workspace.cache.clear()
        self._corpus.outdate(path)
        self._is_pruned = False
