"""Changes to a profile that wait in the home for the store, safe from whatever hits the file."""

import json
import time
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.personal.ledger import digest
from memorax.builtin.personal.preferences import Preference
from memorax.builtin.personal.profile import Profile


@attrs.frozen
class Change:
    id: str
    """The memory's."""
    entry: Preference
    is_deleted: bool = False


def add(host: sdk.HomeHost, profile: Profile, change: Change) -> None:
    name = f"{time.time_ns()}-{digest(profile.scope)}-{digest(profile.path)}.json"
    sdk.write_file(host.data_folder / "pending" / name, json.dumps(attrs.asdict(change)).encode())


def files(host: sdk.HomeHost, profile: Profile) -> list[Path]:
    """By scope or by path, since either may have changed meanwhile. The oldest come first."""
    marks = {digest(profile.scope), digest(profile.path)}
    found = (host.data_folder / "pending").glob("[0-9]*.json")
    return sorted(path for path in found if marks.intersection(path.stem.split("-")))


def read(path: Path) -> Change:
    return sdk.structure(json.loads(path.read_bytes()), Change)
