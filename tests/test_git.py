"""A repository's own settings run nothing."""

import contextlib

import pytest

from memorax import sdk
from tests.support.repository import Repo

READS = (
    "status --porcelain",
    "diff HEAD",
    "diff-index --name-only HEAD",
    "log -p --show-signature",
    "show HEAD",
    "grep --textconv RATE",
    "blame rates.py",
    "ls-files --modified",
    "hash-object rates.py",
)


def edited(repo):
    attributes = "*.py filter=tidy diff=tidy\n"
    repo.commit("Add rates", {"rates.py": "RATE = 1\n", ".gitattributes": attributes})
    repo.write({"rates.py": "RATE = 2\n"})
    return repo


@pytest.mark.parametrize("where", ["config", "include", "submodule"])
@pytest.mark.parametrize(
    "key",
    [
        "filter.tidy.clean",
        "filter.tidy.process",
        "diff.tidy.textconv",
        "diff.tidy.command",
        "diff.external",
        "core.fsmonitor",
    ],
)
def test_t12_t13_the_git_runner_runs_no_program_that_a_repository_names(repo, tmp_path, key, where):
    marker, holder = tmp_path / "marker", edited(repo)
    if where == "submodule":
        holder = edited(Repo.create(repo.path / "inner"))
        repo.git("add", "inner")
    file = ["--file", ".git/more"] * (where == "include")
    holder.git("config", "include.path", "more")
    holder.git("config", *file, key, f"touch '{marker}'; false")

    outputs = [sdk.run_git(repo.path, *command.split()) for command in READS]

    assert b"+RATE = 2" in outputs[1]
    assert not marker.exists()
    for command in READS:
        with contextlib.suppress(AssertionError):
            holder.git(*command.split())
    assert marker.exists(), "plain git does run it"


def test_t12_t13_commands_work_in_such_a_repository_and_run_nothing(memorax, repo, tmp_path):
    for key in ("filter.tidy.clean", "core.fsmonitor"):
        (edited(repo) if "filter" in key else repo).git("config", key, f"touch '{tmp_path}/marker'")
    repo.git("config", "filter.tidy.required", "true")

    memorax.add("RATE in rates.py is 2")
    for command in ("code index", "code impact --diff", "repo-memory build", "import --git"):
        memorax.run(*command.split())

    assert not (tmp_path / "marker").exists()


def test_a_partial_clone_fetches_by_no_program_of_its_own(repo, tmp_path):
    edited(repo).git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", "--no-checkout", repo.path.as_uri(), tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    assert sdk.run_git(clone.path, "show", "HEAD:README.md", may_fetch=True) == b"A project.\n"
    clone.git("config", "remote.origin.uploadpack", f"touch '{tmp_path}/marker'; git-upload-pack")

    for may_fetch in (False, True):
        with pytest.raises(sdk.GitFailed):
            sdk.run_git(clone.path, "show", "HEAD:rates.py", may_fetch=may_fetch)

    assert not (tmp_path / "marker").exists()
