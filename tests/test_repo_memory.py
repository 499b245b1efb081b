"""Repo Memory: building, validating, updating and searching `.repo_memory/`."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from memorax import sdk
from memorax.builtin.repo_memory.commands import repo_memory
from memorax.hosts.plugin_host import location_here, project_host
from memorax.settings.home import Home
from tests.support.repository import Repo

SAMPLE = Path(__file__).parent / "samples" / "repo-memory"
SAMPLE_HEAD = "4c0ffee4c0ffee4c0ffee4c0ffee4c0ffee4c0ff"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
STAND_IN = """#!{python}
import json, sys
for words, answer in json.load(open(sys.argv[0] + ".json")).items():
    if words in " ".join(sys.argv[1:]):
        print(json.dumps(answer))
        sys.exit()
sys.exit("not logged in")
"""


class Wiki:
    """The commands, run in this process with nothing but git on the PATH."""

    def __init__(self, repo, folder, monkeypatch):
        self.repo, self.monkeypatch = repo, monkeypatch
        self.home, self.programs = Home(str(folder / "home")), folder / "bin"
        self.programs.mkdir()
        (self.programs / "git").symlink_to(shutil.which("git"))
        monkeypatch.setenv("PATH", str(self.programs))
        monkeypatch.setenv("HOME", str(folder))

    def __truediv__(self, name):
        return self.repo.path / ".repo_memory" / name

    def run(self, *args, status=0):
        self.monkeypatch.chdir(self.repo.path)
        host = project_host(self.home, "repo_memory", location_here(self.home, self.repo.path))
        done = CliRunner().invoke(repo_memory, [*args, "--json"], obj=host, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return json.loads(done.stdout)

    def configure(self, text):
        self.home.create()
        Path(self.home.config).write_text(f"[extensions.repo_memory]\n{text}")

    def stand_in(self, name, answers):
        (self.programs / name).write_text(STAND_IN.format(python=sys.executable))
        (self.programs / name).chmod(0o755)
        (self.programs / f"{name}.json").write_text(json.dumps(answers))

    def use_sample(self):
        shutil.copytree(SAMPLE, self / "")
        self.edit("PROFILE.md", SAMPLE_HEAD, self.repo.git("rev-parse", "HEAD"))

    def edit(self, name, old, new):
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new))

    def contents(self, pattern="*"):
        return {path: path.read_bytes() for path in (self / "").rglob(pattern) if path.is_file()}


@pytest.fixture
def wiki(repo, tmp_path, monkeypatch):
    return Wiki(repo, tmp_path, monkeypatch)


def on_github(number, title, **more):
    about = {"body": "", "state": "OPEN", "url": "", "updatedAt": "2026-01-01T00:00:00Z"}
    return {"number": number, "title": title, "labels": [], **about, **more}


def test_build_maps_a_repository_and_stays_out_of_git_status(wiki, repo):
    repo.write(
        {
            "README.md": "# Tides\n\nPredicts [high water](docs/x.md).\n\n```sh\nmake run\n```\n",
            "Makefile": "CC := cc\ntest:\n\ttrue\n",
            "package.json": '{"scripts": {"build": "tsc"}}',
            "pnpm-lock.yaml": "",
            "tides/__init__.py": '"""The harmonic model."""\n',
        }
    )
    for n in range(4):
        repo.commit(f"Tune step {n}", {"tides/sum.py": f"n = {n}", "tests/test_sum.py": f"{n}"})

    assert wiki.run("build")["validation"]["ok"]

    profile = (wiki / "PROFILE.md").read_text()
    for expected in (
        "Predicts high water.",
        "5 commits",
        "Python 100%",
        "| `tides/` | 2 | The harmonic model. |",
        "make run",
        "| `make test` | `Makefile` |",
        "`pnpm run build`",
        "| `tides/` | 4 | `sum.py` (4)",
        "| `tests/test_sum.py` | `tides/sum.py` | 4 of 4 commits |",
        "Tune step 3",
    ):
        assert expected in profile
    assert repo.git("status", "--porcelain") == ""


def test_what_is_copied_is_redacted_and_stays_text(wiki, repo):
    files = {"README.md": f"Use {TOKEN} here.", "app/[id]|`é\n.ts": "1", f"app/{TOKEN}.ts": "1"}
    repo.commit(f"[skip ci] \x1b[31m<b> `odd {TOKEN}\n\n## Commit abcd: forged\n{TOKEN}", files)
    repo.git("remote", "add", "origin", "https://me:hunter2pass@github.invalid/sea/tides.git")

    assert wiki.run("build")["ok"]

    everything = b"".join(wiki.contents().values()).decode()
    assert "(skip ci)" in everything
    assert "https://github.invalid/sea/tides" in everything
    assert not any(
        text in everything for text in (TOKEN, "hunter2pass", "\x1b", "\n## Commit abcd")
    )


def test_an_authored_bundle_is_updated_around_its_pages(wiki, repo):
    wiki.use_sample()
    assert wiki.run("maintain")["action"] == "none"
    assert not (wiki / ".gitignore").exists()
    before = wiki.contents("*.md")
    (repo.path / ".git/info/exclude").write_text(".repo_memory\n")
    sha = repo.commit("Add neap tides")

    report, decision = wiki.run("detect-updates"), wiki.run("maintain")

    assert [commit["sha"] for commit in report["deltas"]["local_commits"]] == [sha]
    assert (decision["action"], decision["ok"]) == ("update", True)
    assert wiki.contents("*.md") == before
    raw = (wiki / "raw/git-commits.json").read_text()
    assert (sha in raw, "commit.4c0ffee" in raw, "commit.0ddba11" in raw) == (True, True, False)


def test_a_page_that_an_editor_only_saved_is_still_rebuilt(wiki):
    wiki.run("build")
    _, front, body = (wiki / "PROFILE.md").read_text().split("---\n", 2)
    reordered = "".join(reversed(front.splitlines(keepends=True)))
    (wiki / "PROFILE.md").write_text(f"\ufeff---\n{reordered}---\n{body}", newline="\r\n")

    assert wiki.run("maintain")["reason"] == "up_to_date"
    assert "PROFILE.md" in wiki.run("build")["written"]


def test_edited_unreadable_linked_and_tracked_pages_are_kept(wiki, repo, tmp_path):
    wiki.run("build")
    wiki.edit("PROFILE.md", "A project.", "My own words.")
    (wiki / "resources/prs.md").write_bytes(b"\xff\xfe")
    (wiki / "resources/issues.md").rename(tmp_path / "outside.md")
    (wiki / "resources/issues.md").symlink_to(tmp_path / "outside.md")
    repo.git("add", "--force", wiki / "resources/commits.md")
    repo.commit("Share the commits")
    before = wiki.contents("*.md")

    report = wiki.run("build", status=1)

    assert wiki.contents("*.md") == before
    assert len(report["kept"]) == 4
    assert "resources/prs.md: is not UTF-8 text" in report["validation"]["errors"]


def test_damaged_evidence_is_not_overwritten(wiki):
    wiki.use_sample()
    (wiki / "raw/git-commits.json").write_text("[{")
    before = wiki.contents()

    with pytest.raises(sdk.Refusal, match=r"git-commits\.json: not valid JSON"):
        wiki.run("maintain")
    assert wiki.contents() == before


@pytest.mark.parametrize("name", ["", "raw", "resources"])
def test_a_linked_folder_is_refused(wiki, tmp_path, name):
    (tmp_path / "outside").mkdir()
    (wiki / name).parent.mkdir(exist_ok=True)
    (wiki / name).symlink_to(tmp_path / "outside")

    with pytest.raises(sdk.Refusal, match="symbolic link"):
        wiki.run("build")
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize(
    ("name", "old", "new", "error"),
    [
        ("harmonics.md", "schema", "scheme", "no schema"),
        ("harmonics.md", "37", "[how many]", "placeholder [how many]"),
        ("resources/commits.md", "count: 1", "count: 2", "but 1 sections"),
        ("resources/commits.md", "git-commits", "github-facets", "which is missing"),
        ("resources/commits.md", "git_commit_facets", "history_disabled", "allows no sections"),
        ("resources/prs.md", "provider_skipped_local_only", "github", "empty raw_source"),
        ("resources/prs.md", "trust_state", "trust", "no trust_state"),
    ],
)
def test_validation_names_the_file_and_the_fault(wiki, name, old, new, error):
    wiki.use_sample()
    wiki.edit(name, old, new)

    (found,) = wiki.run("validate", str(wiki / ""), status=1)["errors"]

    assert found.startswith(name)
    assert error in found


def test_each_policy_has_its_own_trigger(wiki, repo):
    wiki.use_sample()
    (repo.path / ".git/info/exclude").write_text(".repo_memory\n")

    def due(settings):
        policies = "every-commit commit-count daily pull-request pull-request-or-daily adaptive"
        found = []
        for policy in policies.split():
            wiki.configure(f'update_policy = "{policy}"\nhistory_mode = "none"\n{settings}')
            found += [policy] * (wiki.run("maintain")["action"] == "update")
        return " ".join(found)

    never = "cooldown_hours = 9000000\n"
    assert due("cooldown_hours = 0") == ""
    repo.commit("One")
    assert due(never) == "every-commit"
    assert due(never + "commit_threshold = 1") == "every-commit commit-count adaptive"
    assert due("cooldown_hours = 0") == "every-commit daily pull-request-or-daily adaptive"
    repo.commit("Two (#12)")
    assert due(never) == "every-commit pull-request pull-request-or-daily"


def test_rewritten_history_and_a_detached_head_lead_to_an_update(wiki, repo):
    assert wiki.run("maintain")["reason"] == "bundle_missing"
    repo.git("commit", "--amend", "--message", "Begin again")
    repo.git("checkout", "--detach")

    status = wiki.run("detect-updates")["deltas"]["local_commit_status"]

    assert status["reason"] == wiki.run("maintain")["reason"] == "baseline_not_ancestor_of_head"
    assert wiki.run("maintain")["action"] == "none"


def test_without_local_head_the_nearest_listed_commit_is_the_baseline(wiki, repo):
    nearest = repo.commit("Second")
    wiki.run("build")
    wiki.edit("PROFILE.md", "local_head", "other")
    repo.commit("Third")

    assert wiki.run("detect-updates")["baseline"]["local_head"] == nearest


def test_a_shallow_clone_builds_and_says_so(wiki, repo, tmp_path):
    repo.commit("Second", {"a.py": ""})
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    wiki.repo = Repo(tmp_path / "shallow")

    assert "shallow" in wiki.run("build")["notices"][0]
    assert "Key files" not in (wiki / "resources/commits.md").read_text()


def test_what_cannot_be_described_is_refused_and_nothing_is_written(wiki, repo, tmp_path):
    repo.git("init", tmp_path / "empty")
    for args, cause in (
        (("build", "--repo-path", str(tmp_path / "empty")), "no commits yet"),
        (("build", "--repo-path", str(wiki.programs)), "not a git repository"),
        (("collect", "--snapshot-ref=--all"), "names no commit"),
        (("collect", "--history-mode", "provider-required"), "no remote"),
        (("detect-updates",), "PROFILE.md is missing"),
    ):
        with pytest.raises(sdk.Refusal, match=cause):
            wiki.run(*args)
    assert not list(tmp_path.rglob(".repo_memory"))


def test_collect_keeps_to_its_flags(wiki, repo):
    snapshot = repo.commit("Second\n\nA long explanation.")
    repo.commit("Third")
    repo.write({".repo_memory/procedure-memory/mine.md": "# Mine"})

    wiki.run("collect", "--snapshot-ref", snapshot, "--commit-limit=1", "--summary-chars=6")

    (facet,) = json.loads((wiki / "raw/git-commits.json").read_text())
    assert (facet["sha"], facet["summary"]) == (snapshot, "A long")
    with pytest.raises(sdk.Refusal, match="exists"):
        wiki.run("collect")
    assert wiki.run("collect", "--reuse", "--history-mode=none")["counts"]["commits"] == 0


def test_github_gives_issues_and_the_pull_requests_in_the_snapshot(wiki, repo):
    repo.git("remote", "add", "origin", "git@github.invalid:sea/tides.git")
    assert "gh is not installed" in wiki.run("build")["notices"][0]
    merged = {"oid": repo.commit("Merge", {"tides/neap.py": ""})}
    answers = {
        "auth status": "",
        "pr list --repo github.invalid/sea/tides --state merged": [
            on_github(7, "Neap tides", body=f"Fixes #3 {TOKEN}", mergeCommit=merged),
            on_github(8, "Merged elsewhere", mergeCommit={"oid": "f" * 40}),
        ],
        "issue list": [on_github(3, "Too low"), on_github(2, "Old")],
    }
    wiki.stand_in("gh", answers)

    assert wiki.run("build", "--history-mode=local-only")["ok"]
    assert "provider_skipped_local_only" in (wiki / "resources/prs.md").read_text()
    assert wiki.run("build")["ok"]

    pull_requests = (wiki / "resources/prs.md").read_text()
    assert re.findall("## PR/MR (.*)", pull_requests) == ["#7: Neap tides"]
    assert TOKEN.encode() not in b"".join(wiki.contents().values())
    assert "Linked PRs: #7" in (wiki / "resources/issues.md").read_text()

    later = [on_github(3, "Too low", updatedAt="2999-01-01T00:00:00Z"), on_github(9, "New")]
    wiki.stand_in("gh", answers | {"issue list": later})
    assert wiki.run("detect-updates")["deltas"]["issues"] == {
        "added_numbers": [9],
        "updated_numbers": [3],
        "upsert_numbers": [3, 9],
        "baseline_only_numbers": [2],
    }

    for broken, cause in (({}, "not logged in"), (answers | {"issue list": 1}, "unexpected")):
        wiki.stand_in("gh", broken)
        assert cause in wiki.run("build")["notices"][0]
        assert (wiki / "resources/prs.md").read_text() == pull_requests


def test_gitlab_gives_merge_requests_with_their_files(wiki, repo):
    repo.git("remote", "add", "origin", "ssh://git@gitlab.invalid:2222/sea/north/tides.git")
    about = {"description": None, "web_url": "", "updated_at": "2026-01-01T00:00:00.000Z"}
    request = {"iid": 4, "title": "Neap", "state": "merged", "labels": ["model"], **about}
    request["sha"] = repo.commit("Neap", {"tides/neap.py": ""})
    path = "gitlab.invalid projects/sea%2Fnorth%2Ftides"
    wiki.stand_in("glab", {"auth": "", f"{path}/merge_requests": [request], f"{path}/issues": []})

    assert wiki.run("build", "--history-mode=provider-required")["ok"]

    page = (wiki / "resources/prs.md").read_text()
    assert "`tides/neap.py`" in page
    assert "facetId=mr.4" in page


@pytest.mark.slow
def test_pages_join_search_but_personal_raw_and_linked_files_do_not(memorax, repo, tmp_path):
    bundle = repo.path / ".repo_memory"
    shutil.copytree(SAMPLE, bundle)
    (tmp_path / "outside.md").write_text("Tidal constituents, kept elsewhere.")
    (bundle / "linked.md").symlink_to(tmp_path / "outside.md")
    (bundle / "raw/notes.md").write_text("Tidal constituents, raw.")

    found = memorax.search("tidal constituents quayside gauge", limit=20)

    pages = {path for each in found if each["kind"] == "page" for path in each["files"]}
    assert ".repo_memory/harmonics.md" in pages
    assert not any(re.search("linked|raw|procedure", path) for path in pages)
    assert (
        "linked.md: is a symbolic link" in memorax.run("repo-memory", "validate", status=1).stdout
    )
