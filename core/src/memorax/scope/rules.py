"""What the user's project rules allow. Where several match, the strictest holds."""

import glob
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import attrs

from memorax.scope.places import Place
from memorax.scope.remotes import normalise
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
        remote = (normalise(rule.remote) or rule.remote.strip("/").removesuffix(".git")).lower()
        return _covers(path, paths) or _covers(remote.rpartition("://")[2], urls)

    return Policy(tuple(filter(matches, rules)))


def policy_at(rules: Iterable[ProjectRule], place: Place) -> Policy:
    remotes = place.repository.all_remotes if place.repository else (place.former_remote,)
    return policy_for(rules, (place.folder, place.main_root), remotes)


def switch_for(place: Place) -> ProjectRule:
    """Give the rule that switches one project off, with its worktrees and all its clones."""
    path = glob.escape(str(place.main_root))
    return ProjectRule(path=path, remote=glob.escape(place.remote), mode=Mode.OFF)


def _covers(pattern: str, names: set[str]) -> bool:
    return bool(pattern) and (pattern in names or any(fnmatchcase(n, pattern) for n in names))
