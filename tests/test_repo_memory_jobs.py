"""Background jobs, with a shell script standing in for `claude`."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from memorax import sdk
from memorax.builtin.repo_memory import commands, jobs
from memorax.hosts.plugin_host import location_here, project_host
from memorax.settings.home import Home
from tests.support.product import eventually
from tests.support.repository import Repo

PAGE = '---\nschema: "repo_memory_wiki_page.v0.1"\npage_type: "domain"\n---\n\n# Totals\n'
RESOURCE = (
    "---\nschema: resource\nsource: history_disabled\ntrust_state: draft\n"
    'raw_source: ""\nresource_count: 0\n---\n'
)
WRITE_PAGE = 'printf %s "$PAGE" > "$WIKI/totals.md"\n'
WAIT = 'until [ -e "$HOME/go" ]; do sleep 0.05; done\n'


def write_bundle(root):
    bundle = root / ".repo_memory"
    Repo(bundle).write(
        {
            "PROFILE.md": "---\nschema: repo_memory_profile.v0.2\n---\n\n# Project\n",
            "raw/git-commits.json": "[]",
            "user-profile/preferences.md": "Answer briefly.\n",
            "procedure-memory/release.md": "Tag first.\n",
            **{f"resources/{name}.md": RESOURCE for name in ("commits", "prs", "issues")},
        }
    )
    return bundle


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def host_in(folder, settings='job_client = "claude"'):
    home = Home(str(Path.home() / "memorax home"))
    home.create()
    Path(home.config).write_text(f"[extensions.repo_memory]\n{settings}\n")
    return project_host(home, "repo_memory", location_here(home, folder))


def stand_in(script):
    program = Path.home() / "bin/claude"
    program.write_text(
        '#!/bin/sh\nWIKI=$(sed -n "s/^Wiki folder: //p")\n'
        f'echo $PPID $$ > "$HOME/pids.new"; mv "$HOME/pids.new" "$HOME/pids"\n{script}'
    )
    program.chmod(0o755)


def outcome(host):
    eventually(lambda: jobs.recent(host)[0]["state"] != "running")
    return jobs.recent(host)[0]


def pids(name):
    eventually((Path.home() / name).exists)
    return [int(word) for word in (Path.home() / name).read_text().split()]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(autouse=True)
def bundle(repo, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.defpath}")
    monkeypatch.setenv("PAGE", PAGE)
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    yield write_bundle(repo.path)
    (tmp_path / "go").touch()


def test_jobs_are_off_by_default(repo):
    stand_in(WRITE_PAGE)
    host = host_in(repo.path, settings="")

    assert jobs.start(host, "build") is None
    assert jobs.recent(host) == []
    assert not host.data_folder.exists()


def test_only_regular_wiki_pages_reach_the_bundle(repo, bundle):
    before, host = contents(bundle), host_in(repo.path)
    stand_in(
        WRITE_PAGE
        + """cd "$WIKI"
        echo $MEMORAX_DISABLE * > "$HOME/seen"
        mkdir user-profile; echo planted > user-profile/preferences.md
        echo changed > PROFILE.md; cp totals.md profile.md; ln -s totals.md link.md
        """
    )

    assert jobs.start(host, "build")["state"] == "running"

    record = outcome(host)
    assert (record["state"], record["client"]) == ("succeeded", "claude")
    assert record["started_at"] < record["ended_at"]
    assert contents(bundle) == before | {"totals.md": PAGE}
    seen = set((Path.home() / "seen").read_text().split())
    assert seen == {"1", "PROFILE.md", "raw", "resources", "totals.md"}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (WRITE_PAGE + 'echo "[fill in]" >> "$WIKI/totals.md"', "placeholder [fill in]"),
        (WRITE_PAGE + "exit 3", "status 3"),
        (WRITE_PAGE + "git -c user.name=A -c user.email=a@b commit --allow-empty -m x", "HEAD"),
        ('echo text > "$WIKI/totals.md"', "schema of a wiki page"),
        ("true", "no page"),
    ],
)
def test_a_failed_job_says_why_and_changes_nothing(repo, bundle, script, reason):
    before, host = contents(bundle), host_in(repo.path)
    stand_in(script)

    jobs.start(host, "build")

    assert outcome(host)["state"] == "failed"
    assert reason in outcome(host)["reason"]
    assert contents(bundle) == before


def test_the_time_limit_ends_the_whole_process_group(repo, bundle, monkeypatch):
    host = host_in(repo.path)
    impatient = SimpleNamespace(job_client="claude", job_minutes=0.03, jobs_per_day=1)
    monkeypatch.setattr(type(host), "settings", lambda *_: impatient)
    stand_in(WRITE_PAGE + '(trap "" TERM; exec sleep 100) & echo $! > "$HOME/child"; wait')

    jobs.start(host, "build")

    assert "time limit" in outcome(host)["reason"]
    eventually(lambda: has_ended(*pids("child")))
    assert not (bundle / "totals.md").exists()


def test_a_second_job_is_refused_in_every_worktree_and_edits_meanwhile_are_kept(repo, bundle):
    host = host_in(repo.path)
    stand_in(WRITE_PAGE + WAIT)
    jobs.start(host, "build")

    assert "already running" in jobs.start(host, "update")["reason"]
    assert "already running" in jobs.start(host_in(repo.add_worktree("fix")), "build")["reason"]

    pids("pids")
    (bundle / "totals.md").write_text(PAGE + "By hand.\n")
    (Path.home() / "go").touch()
    assert "edited while" in outcome(host)["reason"]
    assert (bundle / "totals.md").read_text().endswith("By hand.\n")
    assert len(jobs.recent(host)) == 1


def test_the_daily_cap_counts_failures_and_all_repositories(repo, tmp_path):
    settings = 'job_client = "claude"\njobs_per_day = 1'
    host = host_in(repo.path, settings=settings)
    other = host_in(Repo.create(tmp_path / "other").path, settings=settings)
    stand_in("exit 1")
    jobs.start(host, "build")
    year = outcome(host)["started_at"][:4]

    assert "jobs_per_day is 1" in jobs.start(other, "build")["reason"]

    (record,) = host.data_folder.glob("jobs/*/*.json")
    record.write_text(record.read_text().replace(f'"{year}-', '"2000-'))
    assert jobs.start(other, "build")["state"] == "running"
    outcome(other)


def test_a_killed_job_is_reported_and_does_not_block_the_next(repo):
    host = host_in(repo.path)
    stand_in(WAIT + WRITE_PAGE)
    jobs.start(host, "build")
    for pid in pids("pids"):
        psutil.Process(pid).kill()

    assert "without a result" in outcome(host)["reason"]

    (Path.home() / "go").touch()
    jobs.start(host, "build")
    assert outcome(host)["state"] == "succeeded"


def test_a_missing_client_is_named_and_uses_up_no_job(repo, monkeypatch, tmp_path):
    host = host_in(repo.path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    with pytest.raises(sdk.Refusal, match="`claude`, which is not on the PATH"):
        jobs.start(host, "build")
    assert jobs.recent(host) == []


def test_maintain_starts_one_job_whose_page_joins_the_bundle(repo, bundle):
    shutil.rmtree(bundle)
    stand_in(WAIT + WRITE_PAGE)
    host = host_in(repo.path)

    def maintain():
        arguments = ["maintain", "--repo", str(repo.path)]
        return json.loads(CliRunner().invoke(commands.repo_memory, arguments, obj=host).stdout)

    assert maintain()["job"]["state"] == "running"
    aside = (bundle / "PROFILE.md").rename(Path.home() / "PROFILE.md")
    assert maintain()["action"] == "deduplicated"
    aside.rename(bundle / "PROFILE.md")
    (Path.home() / "go").touch()
    assert outcome(host)["state"] == "succeeded"
    assert (bundle / "totals.md").read_text() == PAGE
