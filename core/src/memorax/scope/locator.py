"""Finding the scope of a folder or a session, in the backend."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

import attrs

from memorax.plugins.adapter import Adapter
from memorax.scope.places import Place, read_place
from memorax.scope.registry import Checkout, Move, Registry
from memorax.scope.sessions import Session


@attrs.frozen
class Location:
    checkout: Checkout
    place: Place

    @property
    def scope(self) -> str:
        return self.checkout.scope


def place_for(adapter: Adapter | None, folder: Path) -> Place:
    if adapter is None:
        return read_place(folder)
    workspace = adapter.workspace(folder)
    return read_place(workspace.folder, projectless=workspace.projectless)


class Locator:
    def __init__(self, registry: Registry, carry_out: Callable[[Move], Awaitable[None]]) -> None:
        self._registry = registry
        self._carry_out = carry_out
        self._moving = asyncio.Lock()

    async def folder(self, folder: Path, adapter: Adapter | None = None) -> Location:
        place = place_for(adapter, folder)
        checkout = self._registry.locate(place)
        await self.settle()
        return Location(checkout, place)

    async def session(
        self, session: Session, cwd: Path | None, adapter: Adapter
    ) -> Location | None:
        """Pin the session at its first folder. None while it has told of no folder."""
        folder = session.folder or cwd
        if folder is None or not folder.is_absolute():
            return None
        location = await self.folder(folder, adapter)
        if pinned := self._registry.get(session.checkout):
            return Location(pinned, location.place)
        session.checkout, session.folder = location.checkout.id, folder
        return location

    def pinned_scope(self, session: Session) -> str:
        checkout = self._registry.get(session.checkout)
        return checkout.scope if checkout else ""

    async def settle(self) -> None:
        """Finish all moves. They are saved first, so that a crash resumes them."""
        self._registry.save()
        async with self._moving:
            while self._registry.moves:
                move = self._registry.moves[0]
                await self._carry_out(move)
                self._registry.finish(move)
                self._registry.save()
