"""Start and stop a project's mirror, and refuse unfit folders."""

from pathlib import Path

import attrs

from memorax import sdk
from memorax_notebook.mirror import ledger
from memorax_notebook.mirror.folder import MARKER, Folder, mark, owner_of
from memorax_notebook.mirror.ledger import Ledger, Mirror
from memorax_notebook.mirror.store import Store

_OWN_FOLDER = "give the mirror a folder of its own."


def mirror_of(host: sdk.Host) -> Mirror | None:
    mirrors, project = ledger.active_mirrors(host), host.project
    return next((mirror for mirror in mirrors if mirror.scope == project.scope), None)


def start(host: sdk.Host, folder: Path) -> Mirror:
    """A project has one mirror. A new one may replace one whose folder is gone."""
    project, folder = host.project, folder.expanduser().resolve()
    present = mirror_of(host)
    if present and present.folder != str(folder) and Path(present.folder).exists():
        raise sdk.Refusal(
            f"this project is mirrored in {present.folder}, and can have one mirror.",
            "run `memorax mirror --stop` first. The files there stay.",
        )
    try:
        _refuse_unfit(host, folder)
        if project.is_repository and folder.is_relative_to(project.root) and not folder.exists():
            sdk.write_file(folder / ".gitignore", b"*\n")
        mark(folder, project.scope)
    except OSError as error:
        cause = f"{folder} cannot be used: {error.strerror}."
        raise sdk.Refusal(cause, "choose a folder that you can write to.") from error
    stop(host)
    mirror = Mirror(scope=project.scope, folder=str(folder), root=str(project.main_root))
    earlier = {(each.scope, each.folder) for each in ledger.all_mirrors(host)}
    ledger.save(host, mirror, None if (mirror.scope, mirror.folder) in earlier else Ledger())
    return mirror


def stop(host: sdk.Host, folder: Path | None = None) -> Mirror | None:
    """The ledger stays, so that a later start knows which side has changed."""
    mirror = mirror_of(host)
    if folder:
        named = str(folder.expanduser().resolve())
        mirror = next((each for each in ledger.active_mirrors(host) if each.folder == named), None)
        if not mirror:
            raise sdk.Refusal(f"{named} is no mirror.", "`memorax mirror` names this project's.")
    if mirror:
        ledger.save(host, attrs.evolve(mirror, is_on=False))
    return mirror


def _refuse_unfit(host: sdk.Host, folder: Path) -> None:
    project, memorax_home = host.project, host.data_folder.resolve().parents[1]
    if Path.home().resolve().is_relative_to(folder):
        raise sdk.Refusal(f"{folder} is, or holds, your home folder.", _OWN_FOLDER)
    if folder.is_relative_to(memorax_home) or memorax_home.is_relative_to(folder):
        raise sdk.Refusal(f"{folder} overlaps with MemoraX's own files.", _OWN_FOLDER)
    if any(root.resolve().is_relative_to(folder) for root in (project.root, project.main_root)):
        raise sdk.Refusal(f"{folder} is, or holds, the project itself.", _OWN_FOLDER)
    if owner_of(folder) not in ("", project.scope):
        raise sdk.Refusal(
            f"{folder} is another project's mirror.",
            f"choose another folder or, to take its files into this project, delete its {MARKER}.",
        )
    if outer := next((parent for parent in folder.parents if (parent / MARKER).is_file()), None):
        raise sdk.Refusal(f"{folder} is inside the mirror {outer}.", _OWN_FOLDER)
    if not folder.exists():
        return
    Folder.scan(folder)
    there = host.at(folder).project
    earlier = {each.scope for each in ledger.all_mirrors(host) if each.folder == str(folder)}
    is_inside = not project.is_repository and folder.is_relative_to(project.root.resolve())
    is_sealed = there.is_confined and there.scope != project.scope and not is_inside
    if is_sealed or any(map(Store(host, project.scope).is_confined, earlier - {project.scope})):
        raise sdk.Refusal(
            f"{folder} belongs to a sealed project, whose files cannot go into another.",
            "see `memorax rules`.",
        )
