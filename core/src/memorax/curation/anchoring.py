"""What a changed memory stays tied to. A new wording or link does not make it true again."""

import re
from pathlib import PurePosixPath

import attrs

from memorax.api.records import Anchor, Notes
from memorax.curation.changes import anchored_like
from memorax.store.memory import Memory


def reanchored(before: Memory, after: Memory, fresh: Notes) -> Memory:
    """Keep the ties to all that it still speaks of. `fresh` has those of the code as it is now."""
    if not before.notes.tree:
        return anchored_like(after, fresh)
    new = {anchor.path: anchor for anchor in fresh.anchors}
    if after.text == before.text:
        new = {path: new[path] for path in after.files if path in new and path not in before.files}
    unlinked = set(before.files) - set(after.files)
    kept = {
        old.path: _joined(left, new.get(old.path))
        for old in before.notes.anchors
        if old.path not in unlinked and (left := _left_of(old, before.whole_text, after.whole_text))
    }
    anchors = (*kept.values(), *(anchor for path, anchor in new.items() if path not in kept))
    return anchored_like(after, attrs.evolve(before.notes, anchors=anchors))


def _left_of(anchor: Anchor, old_text: str, new_text: str) -> Anchor | None:
    def is_dropped(words: str) -> bool:
        mention = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")
        return bool(mention.search(old_text)) and not mention.search(new_text)

    symbols = tuple(symbol for symbol in anchor.symbols if not is_dropped(symbol.name))
    is_unnamed = is_dropped(anchor.path) or is_dropped(PurePosixPath(anchor.path).name)
    if is_unnamed or (anchor.implied and anchor.symbols and not symbols):
        return None
    return attrs.evolve(
        anchor,
        names=tuple(name for name in anchor.names if not is_dropped(name)),
        symbols=symbols,
        values=tuple(pair for pair in anchor.values if not any(map(is_dropped, pair))),
    )


def _joined(old: Anchor, new: Anchor | None) -> Anchor:
    if new is None:
        return old
    return attrs.evolve(
        old,
        names=tuple(dict.fromkeys(old.names + new.names)),
        symbols=tuple({symbol.name: symbol for symbol in new.symbols + old.symbols}.values()),
        values=tuple(dict(old.values + new.values).items()),
    )
