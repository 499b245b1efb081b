"""Find the scope of a folder or a session, in the backend."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from memorax.plugins.adapter import Adapter
from memorax.scope.git_config import settings_of
from memorax.scope.places import Place, holds_the_home, read_place
from memorax.scope.registry import Checkout, Move, Registry, ScopeKind
from memorax.scope.remotes import name_of
from memorax.scope.rules import OFF, Policy, policy_at, policy_for
from memorax.scope.sessions import Session
from memorax.settings.config import ProjectRule, load_config
from memorax.settings.home import Home


@attrs.frozen
class Location:
    checkout: Checkout
    place: Place
    policy: Policy

    @property
    def scope(self) -> str:
        return self.checkout.scope


def place_for(adapter: Adapter | None, folder: Path, remote: str = "") -> Place:
    """`remote` is the URL that a client's record gives for the folder."""
    if adapter is None:
        return read_place(folder)
    workspace = adapter.workspace(folder)
    place = read_place(workspace.folder, projectless=workspace.projectless)
    return (
        attrs.evolve(place, former_remote=name_of(remote, settings_of(None)))
        if place.gone
        else place
    )


def policy_of_checkouts(rules: Sequence[ProjectRule], registry: Registry, scope: str) -> Policy:
    checkouts = registry.sharing(scope) if rules else []
    folders = [Path(path) for known in checkouts for path in (known.path, *known.roots) if path]
    remotes = [registry.former_remote(scope), *(known.remote for known in checkouts)]
    policy = policy_for(rules, folders, remotes)
    # One work tree of each tells its other remotes, and the repositories around it.
    for known in filter(lambda known: known.path, checkouts):
        policy |= policy_at(rules, read_place(Path(next(iter(known.roots), known.path))))
    return policy


def scope_policy(rules: Sequence[ProjectRule], registry: Registry, scope: str) -> Policy:
    """Give what guards a scope's memories, in whichever of its checkouts it was set."""
    return policy_of_checkouts(rules, registry, scope).guarding_memories()


def location_of(home: Home, registry: Registry, checkout: Checkout, place: Place) -> Location:
    if checkout.kind is ScopeKind.FOLDER and place.repository and holds_the_home(place.root):
        place = Place(folder=place.folder, root=place.folder)
    rules = load_config(home).projects
    policy = policy_at(rules, place) | policy_for(rules, (), [checkout.remote])
    shared = policy_of_checkouts(rules, registry, checkout.scope)
    # A removed worktree may have belonged to any of them.
    shared = shared if place.former_remote else shared.guarding_memories()
    return Location(checkout, place, policy | shared)


class Locator:
    def __init__(self, home: Home, carry_out: Callable[[Move], Awaitable[None]]) -> None:
        self._home = home
        self._registry = Registry(home)
        self._carry_out = carry_out
        self._moving = asyncio.Lock()
        self._places: dict[tuple[str, Path, str], Place] | None = None

    @contextlib.contextmanager
    def reading_once(self) -> Iterator[None]:
        """Around a prompt, whose extensions ask for the same folder a dozen times."""
        self._places = {}
        try:
            yield
        finally:
            self._places = None

    async def folder(
        self, folder: Path, adapter: Adapter | None = None, remote: str = ""
    ) -> Location:
        places = {} if self._places is None else self._places
        key = (adapter.client.id if adapter else "", folder, remote)
        place = places[key] = places.get(key) or place_for(adapter, folder, remote)
        checkout = self._registry.locate(place)
        await self.settle()
        return location_of(self._home, self._registry, checkout, place)

    async def session(
        self, session: Session, cwd: Path | None, adapter: Adapter, remote: str = ""
    ) -> Location | None:
        """Pin the session at its first folder. None while it has told of no folder."""
        folder = session.folder or cwd
        if folder is None or not folder.is_absolute():
            return None
        location = await self.folder(folder, adapter, remote)
        pinned = self._registry.get(session.checkout)
        # An earlier release pinned the sessions of plain folders to a repository of dotfiles.
        was_in_dotfiles = pinned and not location.place.repository and not location.place.gone
        if pinned is None or (
            was_in_dotfiles and any(holds_the_home(Path(r)) for r in pinned.roots)
        ):
            session.checkout, session.folder = location.checkout.id, folder
        elif pinned is not location.checkout:
            location = location_of(self._home, self._registry, pinned, location.place)
        policy = location.policy
        if cwd and cwd != folder and cwd.is_absolute():
            visited = await self.folder(cwd, adapter)
            policy |= visited.policy
            if visited.scope != location.scope and visited.policy.closes:
                session.strayed = True
        return attrs.evolve(location, policy=OFF if session.strayed else policy)

    def has_rules(self) -> bool:
        return bool(load_config(self._home).projects)

    def is_guarded(self, here: Location, client: str, paths: Iterable[Path]) -> bool:
        """Whether one of the paths is in a project of which nothing may be stored here. Blocks."""
        if not (rules := load_config(self._home).projects):
            return False
        for folder in {_nearest_folder(path) for path in paths}:
            place = read_place(folder)
            policy = policy_at(rules, place)
            root, remote = here.place.root, here.place.remote
            is_in_line = folder.is_relative_to(root) or root.is_relative_to(folder)
            is_same = place.main_root == here.place.main_root or place.remote == remote != ""
            # Two projects that one rule seals are still sealed from each other.
            may_mix = is_in_line or is_same or not policy.sealed
            is_covered = may_mix and set(policy.rules) <= set(here.policy.rules)
            if not policy.captures(client) or (policy.confines and not is_covered):
                return True
        return False

    def scopes(self) -> list[str]:
        return self._registry.scopes()

    def scopes_with_root(self, is_wanted: Callable[[Path], bool]) -> list[str]:
        checkouts = (each for scope in set(self.scopes()) for each in self._registry.sharing(scope))
        return [each.scope for each in checkouts if any(map(is_wanted, map(Path, each.roots)))]

    def scope(self, scope: str) -> Location:
        """Locate a scope at one of its checkouts or, if none is left, at no folder."""
        checkouts = self._registry.sharing(scope)
        for checkout in filter(lambda checkout: checkout.path, checkouts):
            for place in map(read_place, map(Path, checkout.roots or [checkout.path])):
                if not place.gone:
                    return location_of(self._home, self._registry, checkout, place)
        unknown = Checkout(id="", scope=scope, kind=ScopeKind.GENERAL, path="")
        checkout = checkouts[0] if checkouts else unknown
        folder = Path(checkout.path or self._home.root)
        return location_of(
            self._home, self._registry, checkout, Place(folder=folder, root=folder, gone=True)
        )

    def is_open_to_other_scopes(self, scope: str) -> bool:
        return not scope_policy(load_config(self._home).projects, self._registry, scope).confines

    def is_closed(self, scope: str) -> bool:
        """Whether any of its checkouts is sealed, off or limited to some clients."""
        return policy_of_checkouts(load_config(self._home).projects, self._registry, scope).closes

    def is_sealed(self, scope: str) -> bool:
        return scope_policy(load_config(self._home).projects, self._registry, scope).sealed

    def pinned_scope(self, session: Session) -> str:
        return self.scope_of(session.checkout)

    def scope_of(self, checkout_id: str) -> str:
        checkout = self._registry.get(checkout_id)
        return checkout.scope if checkout else ""

    async def settle(self) -> None:
        """Finish all moves. They are saved first, so that a crash resumes them."""
        try:
            self._registry.save()
        except OSError:
            return  # recall must go on; the next call tries again
        async with self._moving:
            while self._registry.moves:
                move = self._registry.moves[0]
                if not self._breaks_seal(move):
                    await self._carry_out(move)
                self._registry.finish(move)
                self._registry.save()

    def _breaks_seal(self, move: Move) -> bool:
        return self.is_sealed(move.source) and not self.is_sealed(move.target)


def _nearest_folder(path: Path) -> Path:
    path = Path(os.path.realpath(path))
    return next(filter(os.path.isdir, (path, *path.parents)), path)
