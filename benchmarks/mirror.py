"""The first `memorax mirror` of a folder: files taken in, and notes written out."""

import time

import psutil

from benchmarks.rig import PROGRAM, report
from tests.support.repository import Repo

FILES = 300


def run(rig):
    _take_in(rig, "in a plain folder", rig.folder("mirror-in"))
    repository = Repo.create(rig.user_home / "projects" / "mirror-git")
    _take_in(rig, "in a repository", repository.path)
    _write_out(rig, rig.folder("mirror-out"))


def _take_in(rig, where, project):
    (project / "notes").mkdir()
    for number in range(FILES):
        page = f"# Service {number}\n\n{_text(number)} See [[service-{number // 2}]].\n"
        (project / "notes" / f"service-{number}.md").write_text(page, encoding="utf-8")
    _measure(rig, f"mirror takes in {FILES} files {where}", project)
    assert rig.call("list", project)["total"] == FILES


def _write_out(rig, project):
    for number in range(FILES):
        rig.call("write", project, kind="note", text=f"Service {number}\n\n{_text(number)}")
    _measure(rig, f"mirror writes out {FILES} notes", project)
    assert len(list((project / "notes").glob("service-*.md"))) == FILES


def _text(number):
    return f"Service {number} listens on port {8000 + number}, and is deployed after its queue."


def _measure(rig, name, project):
    _settle(rig)
    before = _spent(rig)
    seconds, _ = rig.timed([PROGRAM, "mirror", "notes"], cwd=project)
    after = _spent(rig)
    report(f"{name}: CPU seconds", f"{after - before:.2f} ({seconds:.2f} s by the clock)")
    _settle(rig)
    report("  then in the background, with embedding", f"{_spent(rig) - after:.2f}")
    rig.timed([PROGRAM, "mirror", "--stop"], cwd=project)


def _spent(rig):
    """The CPU seconds of the commands, the backend, and what they ran."""
    return sum(rig.backend.cpu_times()[:4]) + sum(psutil.Process().cpu_times()[2:4])


def _settle(rig):
    """Wait for a second in which the backend is idle."""
    for _ in range(60):
        before = _spent(rig)
        time.sleep(1)
        if _spent(rig) - before < 0.05:
            return
