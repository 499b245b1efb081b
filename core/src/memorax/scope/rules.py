"""What the user's project rules allow. Where several match, the strictest holds."""

import glob
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import attrs

from memorax.scope.git_config import settings_of
from memorax.scope.places import Place, enclosing, read_place
from memorax.scope.remotes import spellings
from memorax.settings.config import Mode, ProjectRule


@attrs.frozen
class Policy:
    rules: tuple[ProjectRule, ...] = ()

    def __or__(self, other: "Policy") -> "Policy":
        return Policy(self.rules + other.rules)

    @property
    def mode(self) -> Mode:
        modes = {rule.mode for rule in self.rules}
        return next((mode for mode in (Mode.OFF, Mode.CAPTURE_ONLY) if mode in modes), Mode.ON)

    @property
    def sealed(self) -> bool:
        return any(rule.sealed for rule in self.rules)

    @property
    def clients(self) -> list[str] | None:
        """None if the project is open to all."""
        lists = [set(rule.clients) for rule in self.rules if rule.clients is not None]
        return sorted(set.intersection(*lists)) if lists else None

    @property
    def confines(self) -> bool:
        """Whether nothing of the project may reach another, or leave the machine."""
        return self.sealed or self.clients is not None

    @property
    def closes(self) -> bool:
        return self.confines or self.mode is Mode.OFF

    def captures(self, client: str) -> bool:
        return self.mode is not Mode.OFF and (self.clients is None or client in self.clients)

    def recalls(self, client: str) -> bool:
        return self.mode is Mode.ON and self.captures(client)

    def guarding_memories(self) -> "Policy":
        """Give the part that must hold for every clone, since all of them read one scope."""
        return Policy(tuple(attrs.evolve(rule, mode=Mode.ON) for rule in self.rules))


OFF = Policy((ProjectRule(path=os.path.abspath(os.sep), mode=Mode.OFF),))


def policy_for(
    rules: Iterable[ProjectRule], folders: Iterable[Path], remotes: Iterable[str]
) -> Policy:
    """A pattern covers what it matches and everything below that."""
    if not (rules := tuple(rules)):
        return Policy()
    paths = {os.path.normcase(path) for folder in folders for path in (folder, *folder.parents)}
    names = [PurePosixPath(remote.lower()) for remote in remotes if remote]
    urls = {str(path) for name in names for path in (name, *name.parents[:-1])}

    def matches(rule: ProjectRule) -> bool:
        path = rule.path and os.path.normcase(os.path.realpath(os.path.expanduser(rule.path)))
        return _covers(path, paths) or any(_covers(each, urls) for each in _patterns(rule.remote))

    return Policy(tuple(filter(matches, rules)))


def policy_at(rules: Iterable[ProjectRule], place: Place) -> Policy:
    """The rules of the repositories around it hold too, and those of its local origin."""
    if not (rules := tuple(rules)):
        return Policy()
    places = [place, *enclosing(place)]
    if origin := place.repository and place.repository.cloned_from:
        places.append(read_place(origin))
    folders = [folder for each in places for folder in (each.folder, each.main_root)]
    remotes = [name for each in places if each.repository for name in each.repository.all_remotes()]
    return policy_for(rules, folders, [place.former_remote, *remotes])


def switch_for(place: Place) -> ProjectRule:
    """Give the rule that switches one project off, with its worktrees and all its clones."""
    path = glob.escape(str(place.main_root))
    return ProjectRule(path=path, remote=glob.escape(place.remote), mode=Mode.OFF)


def _patterns(remote: str) -> list[str]:
    """A rule may name a remote by a URL or an alias, or as host/owner."""
    if not remote:
        return []
    bare = remote.strip("/").removesuffix(".git").rpartition("://")[2]
    is_url = ":" in remote and not re.match(r"[^/:@]+:\d+(?:/|$)", remote)
    names = spellings(
        remote if is_url else f"https://{bare.replace('?', '%3F')}", settings_of(None)
    )
    return [name.lower() for name in (*names, bare)]


def _covers(pattern: str, names: set[str]) -> bool:
    return bool(pattern) and (pattern in names or any(fnmatchcase(n, pattern) for n in names))
