"""Reconcile a project's personal files and the global profile, unless nothing has changed."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from memorax import sdk
from memorax.builtin.personal import pending, procedure_sync, procedures
from memorax.builtin.personal.profile import Profile

_in_step: dict[tuple[Path, Path], object] = {}
"""By home and work tree, the state of the files when they were last reconciled."""


def is_due(host: sdk.Host) -> bool:
    project = host.project
    return _in_step.get((host.data_folder, project.root)) != _state(host, project)


def reconcile(host: sdk.Host, changed: Sequence[str]) -> list[str]:
    from memorax.builtin.personal import profile_sync

    project = host.project
    # Taken first, so that an edit made meanwhile is not missed.
    key, state = (host.data_folder, project.root), _state(host, project)
    if not changed and _in_step.get(key) == state:
        return []
    left = []
    for is_global in (False, True):
        left += profile_sync.reconcile(host, Profile.of(host, is_global=is_global), changed)
    left += procedure_sync.reconcile(host, procedures.find(project), changed)
    _in_step[key] = state
    return left


def _state(host: sdk.Host, project: sdk.Project) -> int:
    state: list[object] = [project.scope, project.is_off, *procedures.find(project)]
    for profile in (Profile.of(host), Profile.of(host, is_global=True)):
        state += pending.files(host, profile)
        with contextlib.suppress(OSError):
            status = profile.path.stat()
            state += [status.st_ino, status.st_size, status.st_ctime_ns, profile.distrust()]
    return hash(tuple(state))
