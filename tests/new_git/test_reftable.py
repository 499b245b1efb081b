"""What only git 2.45 or later can make."""

import os

from tests.support.repository import Repo


def test_t14_a_reftable_repository_gives_its_branch_and_commit(fresh, tmp_path):
    fresh.env["PATH"] = os.environ["PATH"]
    repo = Repo(tmp_path / "new")
    repo.path.mkdir()
    repo.git("init", "--ref-format=reftable", "--initial-branch=rates")
    first = repo.commit("Begin")
    fresh.run("add", "first", cwd=repo.path)
    second = repo.commit("Go on")
    fresh.add("second", repo.path)
    fresh.add("third", repo.add_worktree("fix"))

    sources = [line["source"] for line in fresh.export(cwd=repo.path)]

    expected = [("rates", first), ("rates", second), ("fix", second)]
    assert [(source["branch"], source["commit"]) for source in sources] == expected
