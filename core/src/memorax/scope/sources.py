"""Where a memory comes from, and the names of its files within the project."""

from collections.abc import Iterable
from pathlib import Path

from memorax.api.records import Source
from memorax.scope.locator import Location
from memorax.scope.places import Place, relative_name
from memorax.text.display import well_formed


def source_now(location: Location, client: str = "", session: str = "") -> Source:
    """The source of a memory that is being made at this moment."""
    repository = location.place.repository
    branch, commit = repository.head() if repository else ("", "")
    return Source(
        client=client,
        session=well_formed(session),
        checkout=location.checkout.id,
        branch=branch,
        commit=commit,
    )


def file_names(files: Iterable[str], place: Place, cwd: Path) -> tuple[str, ...]:
    names = []
    for file in files:
        name = relative_name(cwd / well_formed(file).replace("\0", ""), place.root)
        # A record from another machine, or of a folder that has moved, names its own root.
        names.append(relative_name(Path(name), cwd) if Path(name).is_absolute() else name)
    return tuple(dict.fromkeys(map(well_formed, names)))
