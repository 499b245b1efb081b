"""Find the project of what a reader gave, and ask that project's rules."""

import functools
import glob
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import attrs

from memorax import sdk
from memorax.api.records import Record
from memorax.hosts.plugin_host import location_here
from memorax.importers.bundle import EVERYWHERE, HERE, Bundle, Project
from memorax.plugins.discovery import discover
from memorax.redaction.cleaner import Cleaner
from memorax.scope.locator import Location
from memorax.scope.places import read_place
from memorax.scope.registry import Registry
from memorax.settings.codec import derive_id
from memorax.settings.config import Mode, load_config
from memorax.settings.home import Home


@attrs.define
class Share:
    """What goes into one project."""

    folder: Path | None
    """None for what holds in all."""
    records: dict[str, Record] = attrs.field(factory=dict)
    holding: dict[str, list[str]] = attrs.field(factory=dict)

    @property
    def name(self) -> str:
        return str(self.folder or EVERYWHERE.name)


@attrs.define
class Placement:
    shares: list[Share]
    undecided: dict[Project, int]
    """With the folders that each may be, and how many memories wait for that."""
    withheld: int


@attrs.define(slots=False)
class Placer:
    home: Home
    _locations: dict[Path, Location] = attrs.field(factory=dict, init=False)

    def place(self, bundles: Iterable[Bundle], chosen: Mapping[str, Path]) -> Placement:
        """`chosen` gives the user's word on a project's name."""
        shares: dict[Path | None, Share] = {}
        undecided: defaultdict[Project, int] = defaultdict(int)
        withheld, clean = 0, Cleaner.of(self.home)
        for bundle in bundles:
            name, folder = bundle.project.name, None
            if bundle.project != EVERYWHERE:
                folders = [chosen[name]] if name in chosen else self._folders(bundle)
                if len(folders) != 1:
                    undecided[Project(name, tuple(folders))] += len(bundle.records)
                    continue
                folder = self._locate(folders[0]).place.root
            if self._is_forbidden(bundle, folder):
                withheld += len(bundle.records)
                continue
            share = shares.setdefault(folder, Share(folder))
            records = {each.id: each for r in bundle.records if (each := _identified(r, clean))}
            share.records = records | share.records
            if bundle.file and bundle.is_whole:
                share.holding.setdefault(str(bundle.file.resolve()), []).extend(records)
        return Placement(list(shares.values()), {k: n for k, n in undecided.items() if n}, withheld)

    def _is_forbidden(self, bundle: Bundle, folder: Path | None) -> bool:
        """A file that lies in a closed project goes into no other."""
        target = self._locate(folder) if folder else None
        source = self._locate(bundle.file.resolve().parent) if bundle.file else None
        if target and target.policy.mode is Mode.OFF:
            return True
        if not (source and source.policy.closes):
            return False
        is_inside = folder is not None and source.place.folder.is_relative_to(folder)
        is_covered = target is not None and set(source.policy.rules) <= set(target.policy.rules)
        return not (target and (source.scope == target.scope or (is_inside and is_covered)))

    def _folders(self, bundle: Bundle) -> list[Path]:
        """Give one for each project that it may be."""
        if bundle.project == HERE:
            return [Path.cwd()]
        name = bundle.project.name
        sessions = (self._sessions.get(record.session) for record in bundle.records)
        folders = bundle.project.folders or [
            root for root in dict.fromkeys(filter(None, sessions)) if self._is_named(root, name)
        ]
        folders = folders or [root for root in self._known if self._is_named(root, name)]
        # Of a project's clones the first stands for all, unless one of them is off.
        ordered = sorted(folders, key=lambda each: self._locate(each).policy.mode is not Mode.OFF)
        return list({self._locate(each).scope: each for each in reversed(ordered)}.values())[::-1]

    def _is_named(self, folder: Path, name: str) -> bool:
        place = self._locate(folder).place
        return name in (folder.name, place.root.name, place.main_root.name)

    def _locate(self, folder: Path) -> Location:
        if folder not in self._locations:
            self._locations[folder] = location_here(self.home, folder)
        return self._locations[folder]

    @functools.cached_property
    def _sessions(self) -> dict[str, Path]:
        past = (session for adapter in discover().adapters for session in adapter.sessions(None))
        return {s.id: s.cwd for s in past if isinstance(s, sdk.PastSession) and s.cwd}

    @functools.cached_property
    def _known(self) -> list[Path]:
        """Closed projects too, which may never have been used, lest a namesake get their notes."""
        registry, here = Registry(self.home), read_place(Path.cwd()).root
        checkouts = (each for scope in registry.scopes() for each in registry.sharing(scope))
        used = (path for each in checkouts for path in each.roots or [each.path])
        paths = (os.path.expanduser(r.path) for r in load_config(self.home).projects if r.path)
        ruled = (match for path in paths for p in (path, f"{path}/*") for match in glob.glob(p))
        folders = [here, *map(Path, filter(None, (*used, *ruled))), *self._sessions.values()]
        return [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]


def _identified(record: Record, clean: Cleaner) -> Record | None:
    """Redacted before an id is derived from it, and before a preview shows it."""
    said = {name: clean(getattr(record, name)).strip() for name in ("text", "user", "assistant")}
    if not any(said.values()):
        return None
    key = record.id or derive_id("imported", *said["text"].split())
    return attrs.evolve(
        record, id=key, text=said["text"], user=said["user"], assistant=said["assistant"]
    )
