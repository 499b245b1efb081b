"""Every checkout and folder seen so far, and the scope of each.

A scope's id derives from its remote or, without one, from its only checkout. A checkout that
changes its remote therefore changes scope, and the memories made in it are due to follow.
"""

import contextlib
import enum
from pathlib import Path

import attrs

from memorax.scope.places import Place, holds_the_home
from memorax.scope.repository import Repository, read_repository
from memorax.settings import codec
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

USER_SCOPE, GENERAL_SCOPE = "user", "general"


class ScopeKind(enum.StrEnum):
    REPOSITORY = "repository"
    FOLDER = "folder"
    GENERAL = "general"


@attrs.define(kw_only=True)
class Checkout:
    """A repository with all its worktrees, or a plain folder."""

    id: str
    scope: str
    kind: ScopeKind
    path: str
    """The common git directory, or the folder. Empty once something else has taken its place."""
    stamp: str = ""
    remote: str = ""
    roots: list[str] = attrs.field(factory=list)
    became: str = ""
    """For a folder, the repository that was started or repaired in it."""


@attrs.frozen(kw_only=True)
class Move:
    """The memories that `checkout` made in `source` now belong to `target`, made by `heir`."""

    checkout: str
    source: str
    target: str
    heir: str


@attrs.define
class _Record:
    checkouts: list[Checkout] = attrs.field(factory=list)
    moves: list[Move] = attrs.field(factory=list)
    former_remotes: dict[str, str] = attrs.field(factory=dict)
    """By scope. Memories may stay behind in a scope that no checkout has any more."""


_GENERAL = Checkout(id=GENERAL_SCOPE, scope=GENERAL_SCOPE, kind=ScopeKind.GENERAL, path="")
_DAMAGED = "damaged"


class Registry:
    """Changes stay in memory until `save`, so `status` can ask without writing."""

    def __init__(self, home: Home) -> None:
        self._path = Path(home.scopes)
        self._record = _Record()
        self._changed = False
        with contextlib.suppress(FileNotFoundError):
            hint = "restore it from a backup, or move it away to have it rebuilt as you work."
            self._record = codec.decode(self._path.read_bytes(), _Record, str(self._path), hint)
        self._by_id = {checkout.id: checkout for checkout in (_GENERAL, *self._record.checkouts)}
        self._by_path = {checkout.path: checkout for checkout in self._record.checkouts}

    @property
    def moves(self) -> list[Move]:
        return self._record.moves

    def finish(self, move: Move) -> None:
        self._record.moves.remove(move)
        self._changed = True

    def save(self) -> None:
        if self._changed:
            write_atomically(self._path, codec.encode(self._record))
            self._changed = False

    def get(self, checkout_id: str) -> Checkout | None:
        checkout = self._by_id.get(checkout_id)
        return self._by_id[checkout.became] if checkout and checkout.became else checkout

    def sharing(self, scope: str) -> list[Checkout]:
        return [checkout for checkout in self._record.checkouts if checkout.scope == scope]

    def scopes(self) -> list[str]:
        return [checkout.scope for checkout in self._record.checkouts if checkout.path]

    def former_remote(self, scope: str) -> str:
        return self._record.former_remotes.get(scope, "")

    def locate(self, place: Place) -> Checkout:
        # A plain folder keeps its memories when a repository of dotfiles begins to track it.
        plain = self._by_path.get(str(place.folder))
        if plain and place.folder != place.root and holds_the_home(place.root):
            return plain
        if place.repository:
            checkout = self._repository(place.repository)
            self._claim_root(checkout, place.root, place.repository)
            self._review_clones(checkout)
            return checkout
        if place.gone and (known := self._seen_earlier(place.root)):
            return known
        if place.former_remote:
            return self._vanished(place)
        return _GENERAL if place.projectless else self._folder(place)

    def _add(self, kind: ScopeKind, path: str, stamp: str, seed: str) -> Checkout:
        checkout_id = codec.derive_id(kind, path, seed)
        while checkout_id in self._by_id:
            checkout_id = codec.derive_id(checkout_id)
        checkout = Checkout(id=checkout_id, scope=checkout_id, kind=kind, path=path, stamp=stamp)
        self._record.checkouts.append(checkout)
        self._by_id[checkout_id] = self._by_path[path] = checkout
        self._changed = True
        return checkout

    def _retire(self, checkout: Checkout) -> None:
        del self._by_path[checkout.path]
        checkout.path, checkout.roots = "", []
        self._changed = True

    def _folder(self, place: Place) -> Checkout:
        stamp = _DAMAGED if place.damaged else "" if place.gone else _inode(place.root)
        checkout = self._by_path.get(str(place.root))
        if not checkout:
            return self._add(ScopeKind.FOLDER, str(place.root), stamp, seed="")
        if stamp and checkout.stamp != stamp:
            checkout.stamp, self._changed = stamp, True
        return checkout

    def _vanished(self, place: Place) -> Checkout:
        """A removed worktree counts as part of a checkout that has its remote, if one is known."""
        scope = codec.derive_id("remote", place.former_remote)
        if known := next((each for each in self.sharing(scope) if each.path), None):
            return known
        checkout = self._add(ScopeKind.REPOSITORY, str(place.root), stamp="", seed="")
        checkout.scope, checkout.remote = scope, place.former_remote
        return checkout

    def _repository(self, repository: Repository, *, follow: bool = True) -> Checkout:
        path, stamp = str(repository.common_dir), repository.stamp
        checkout = self._by_path.get(path)
        if checkout and checkout.stamp != stamp:
            self._retire(checkout)
            checkout = None
        known = checkout or self._moved_here(repository)
        checkout = known or self._add(ScopeKind.REPOSITORY, path, stamp, seed=stamp)

        remote = repository.remote
        scope = codec.derive_id("remote", remote) if remote else checkout.id
        if follow and (origin := _local_origin(repository)):
            parent = self._repository(origin, follow=False)
            scope, remote = parent.scope, parent.remote
        elif known and repository.cloned_from:
            return known  # an origin that is out of sight is no change of remote
        if (checkout.scope, checkout.remote) != (scope, remote):
            if known:
                self._move(checkout, scope, checkout)
            checkout.scope, checkout.remote, self._changed = scope, remote, True
        return checkout

    def _moved_here(self, repository: Repository) -> Checkout | None:
        if repository.stamp.isdigit():
            for checkout in self._record.checkouts:
                if checkout.stamp == repository.stamp and not Path(checkout.path).exists():
                    self._retire(checkout)
                    checkout.path = str(repository.common_dir)
                    self._by_path[checkout.path] = checkout
                    return checkout
        return None

    def _claim_root(self, checkout: Checkout, root: Path, repository: Repository) -> None:
        seen_here = str(root) in checkout.roots
        if not seen_here:
            for other in self._record.checkouts:
                other.roots = [known for known in other.roots if known != str(root)]
            checkout.roots.append(str(root))
            self._changed = True
        if folder := self._by_path.get(str(root)):
            repaired = folder.stamp == _DAMAGED and seen_here
            started_here = folder.stamp in (_DAMAGED, _inode(root)) and not repository.was_cloned()
            if repaired or started_here:
                self._move(folder, checkout.scope, checkout)
                folder.became = checkout.id
            self._retire(folder)

    def _review_clones(self, checkout: Checkout) -> None:
        # Another clone may have become another project since it was last used.
        for other in self.sharing(checkout.scope):
            if other is not checkout and other.path:
                repository = read_repository(Path(other.path))
                if repository and repository.stamp == other.stamp:
                    self._repository(repository)

    def _move(self, checkout: Checkout, target: str, heir: Checkout) -> None:
        if checkout.scope != target:
            if checkout.remote:
                self._record.former_remotes[checkout.scope] = checkout.remote
            self._record.moves.append(
                Move(
                    checkout=checkout.id,
                    source=checkout.scope,
                    target=target,
                    heir=heir.id,
                )
            )

    def _seen_earlier(self, folder: Path) -> Checkout | None:
        if known := self._by_path.get(str(folder)):
            return known
        roots = {root: known for known in self._record.checkouts for root in known.roots}
        # A repository of dotfiles must not collect every project that was deleted below it.
        roots.pop(str(Path.home()), None)
        return next((roots[str(p)] for p in (folder, *folder.parents) if str(p) in roots), None)


def _inode(folder: Path) -> str:
    return f"inode {folder.stat().st_ino}"


def _local_origin(repository: Repository) -> Repository | None:
    origin = repository.cloned_from
    return (read_repository(origin / ".git") or read_repository(origin)) if origin else None
