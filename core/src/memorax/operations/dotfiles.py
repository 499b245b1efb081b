"""Give plain folders back the memories that earlier releases put into a repository of dotfiles."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

import attrs

from memorax.api.records import NO_NOTES
from memorax.curation.changes import anchored_like
from memorax.operations.services import Services
from memorax.scope.locator import Location
from memorax.scope.places import holds_the_home, read_place, relative_name
from memorax.store.memory import Memory


async def sort_out_dotfiles(services: Services) -> None:
    """Only a memory's session or files can tell its folder. The others stay. Safe to repeat."""
    if (done := Path(services.home.run, "dotfiles-sorted")).exists():
        return
    for scope in services.locator.scopes_with_root(holds_the_home):
        root = services.locator.scope(scope).place.root
        by_folder: defaultdict[Path, list[Memory]] = defaultdict(list)
        for memory in (await services.library.shelf(scope)).values():
            if memory.whole_text and (folder := _folder_of(services, memory, root)):
                by_folder[folder].append(memory)
        for folder, memories in by_folder.items():
            if folder.is_relative_to(root) and not read_place(folder).repository:
                await _move(services, memories, root, await services.locator.folder(folder))
    done.touch()  # noqa: ASYNC240


def _folder_of(services: Services, memory: Memory, root: Path) -> Path | None:
    source = memory.source
    if source.session and services.sessions.exists(source.client, source.session):
        folder = services.sessions.get(source.client, source.session).folder
        return folder and folder.resolve()
    tops = {PurePosixPath(name).parts[0] for name in memory.files if "/" in name}
    return root / tops.pop() if len(tops) == 1 and not source.session else None


async def _move(services: Services, memories: list[Memory], root: Path, there: Location) -> None:
    async with services.library.change(there.scope) as changed:
        for memory in memories:
            files = tuple(relative_name(root / name, there.place.root) for name in memory.files)
            source = attrs.evolve(memory.source, checkout=there.checkout.id)
            moved = attrs.evolve(memory, scope=there.scope, files=files, source=source)
            changed[memory.id] = anchored_like(moved, NO_NOTES)
    await services.library.revise(memories, lambda memory: memory.tombstone(withdrawn=True))
