"""Stored commits that come again under another hash, after a rebase, amend or cherry-pick."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from memorax.capture.commits import commit_id, list_commits
from memorax.capture.turns import is_withheld
from memorax.store.memory import COMMIT, Memory


async def without_rewrites(
    shelf: Mapping[str, Memory], commits: Sequence[Memory], root: Path
) -> list[Memory]:
    """A rewrite keeps the author's date, which is also all that erasure leaves of a commit."""
    new = [c for c in commits if c.id not in shelf or shelf[c.id].notes.withdrawn]
    same_date: dict[datetime, list[Memory]] = {commit.created_at: [] for commit in new}
    for memory in shelf.values() if new else ():
        if memory.kind == COMMIT and memory.created_at in same_date:
            same_date[memory.created_at].append(memory)
    suspects = [
        (commit.id, earlier.id)
        for commit in new
        for earlier in same_date[commit.created_at]
        if is_withheld(earlier) or ("", commit.text) in earlier.wordings()
    ]
    if not suspects:
        return list(commits)
    # Two that are both behind HEAD only happen to share their second.
    present = await asyncio.to_thread(lambda: set(map(commit_id, list_commits(root))))
    rewrites = {later for later, earlier in suspects if earlier not in present}
    return [commit for commit in commits if commit.id not in rewrites]
