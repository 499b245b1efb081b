"""Search symbols by keywords and meaning.

The score adds BM25 over split identifiers, the comment above a symbol and its first 25 lines to the
closeness of vectors. Tests and constants get no vector, and rank lower. The text is read from the
files, and only vectors are kept on disk.
"""

import hashlib
import itertools
from collections.abc import Iterable

import numpy as np

from memorax import sdk
from memorax_code.analysis.roles import is_test_file
from memorax_code.facts import Symbol
from memorax_code.questions import Workspace
from memorax_code.search.terms import parts, terms

_CODE_LINES, _PROSE_LINES = 25, 200
_KEYWORD_CHARACTERS, _EMBEDDED_CHARACTERS = 6000, 400
_NAME_WEIGHT = 3
_KEYWORD_SHARE = 0.5
# Unrelated texts come this close; texts on one subject seldom come closer than the second.
_UNRELATED, _SAME_SUBJECT = 0.2, 0.6
_MIN_SCORE = 0.05
_LESSER_WEIGHT = 0.7
_SPARE_ROWS = 2000


class Corpus:
    def __init__(self, workspace: Workspace, vectors: dict[str, bytes]) -> None:
        self._workspace = workspace
        self.vectors = vectors
        """By the digest of their text, so a symbol that only moves keeps its own."""
        self.unembedded: dict[str, str] = {}
        self.unread: set[str] = set()
        self._clear()

    def _clear(self) -> None:
        self._keywords = sdk.KeywordIndex(k1=1.2, b=0.6)
        self._symbols: list[Symbol] = []
        self._keys: list[str] = []
        self._weights: list[float] = []
        self._rows: dict[str, range] = {}
        self._dead_rows = 0

    def outdate(self, path: str) -> None:
        self.unread.add(path)
        for row in self._rows.pop(path, ()):
            self._weights[row], self._keys[row] = 0, ""
            self._dead_rows += 1
        if self._dead_rows > len(self._symbols) / 2 + _SPARE_ROWS:
            self.unread.update(self._rows)
            self._clear()

    def read(self, most_files: int | None = None) -> None:
        for path in list(itertools.islice(self.unread, most_files)):
            self.unread.remove(path)
            if symbols := self._workspace.graph.in_file(path):
                self._add(path, symbols)

    def drop_unused(self) -> list[str]:
        """Once all is read, forget the texts that no symbol has, and give their vectors' keys."""
        used = set(self._keys)
        self.unembedded = {key: text for key, text in self.unembedded.items() if key in used}
        unused = list(self.vectors.keys() - used)
        for key in unused:
            del self.vectors[key]
        return unused

    def search(self, query: str, vector: bytes | None, limit: int) -> list[Symbol]:
        self.read()
        weights = np.array(self._weights)
        scores = self._keywords.scores(dict.fromkeys(terms(query))).astype(float) * (weights > 0)
        if scores.any():
            scores /= scores.max()
        rows = [row for row, key in enumerate(self._keys) if key in self.vectors]
        if vector and rows:
            matrix = np.frombuffer(b"".join(self.vectors[self._keys[r]] for r in rows), np.float32)
            cosines = matrix.reshape(len(rows), -1) @ np.frombuffer(vector, np.float32)
            closeness = (cosines - _UNRELATED).clip(0) / (_SAME_SUBJECT - _UNRELATED)
            # A symbol without a vector counts as half as close as its words suggest.
            meaning = scores / 2
            meaning[rows] = closeness
            scores = _KEYWORD_SHARE * scores + (1 - _KEYWORD_SHARE) * meaning
        scores *= weights
        best = np.argsort(-scores, kind="stable")[:limit]
        return [self._symbols[row] for row in best if scores[row] > _MIN_SCORE]

    def _add(self, path: str, symbols: Iterable[Symbol]) -> None:
        lines = self._workspace.source(path).decode(errors="replace").split("\n")
        first, in_test, path_terms = len(self._symbols), is_test_file(path), terms(path)
        ordered = sorted(symbols, key=lambda symbol: symbol.line)
        for symbol, following in itertools.zip_longest(ordered, ordered[1:]):
            text = _opening(symbol, following, lines)
            self._keywords.add(
                terms(symbol.name) * _NAME_WEIGHT
                + terms(f"{symbol.qualified_name} {text[:_KEYWORD_CHARACTERS]}")
                + path_terms
            )
            # Tests and constants are most of a large project's symbols, and are found by name.
            is_lesser = in_test or symbol.kind == "constant"
            self._symbols.append(symbol)
            self._weights.append(_LESSER_WEIGHT if is_lesser else 1)
            self._keys.append("" if is_lesser else self._want_vector(symbol, text))
        self._rows[path] = range(first, len(self._symbols))

    def _want_vector(self, symbol: Symbol, text: str) -> str:
        text = f"{' '.join(parts(symbol.qualified_name))}: {' '.join(text.split())}"
        text = text[:_EMBEDDED_CHARACTERS]
        key = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
        if key not in self.vectors:
            self.unembedded[key] = text
        return key


def _opening(symbol: Symbol, following: Symbol | None, lines: list[str]) -> str:
    """Give the comment above a symbol, and its first lines up to the next symbol."""
    start = symbol.line - 1
    is_prose = symbol.kind == "section"
    end = min(symbol.end_line, start + (_PROSE_LINES if is_prose else _CODE_LINES))
    if following and following.line > symbol.line:
        end = min(end, following.line - 1)
    above = [] if is_prose else lines[max(start - _CODE_LINES, 0) : start]
    comment = itertools.takewhile(
        lambda line: line.lstrip().startswith(("//", "/*", "*", "# ", "@")), reversed(above)
    )
    return "\n".join([*reversed(list(comment)), *lines[start:end]])
