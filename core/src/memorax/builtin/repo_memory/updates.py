"""Find what changed since a bundle was written, and decide whether an update is due."""

import re
from datetime import UTC, datetime, timedelta

import attrs

from memorax import sdk
from memorax.builtin.repo_memory import pages
from memorax.builtin.repo_memory.bundle import Bundle
from memorax.builtin.repo_memory.evidence import Clean, commit_facet, gather
from memorax.builtin.repo_memory.pages import Page
from memorax.builtin.repo_memory.provider import Item
from memorax.builtin.repo_memory.repository import Repository
from memorax.builtin.repo_memory.settings import Settings

_MERGED = re.compile(r"(?m)\(#\d+\)[ \t\r]*$|Merge pull request #\d+|See merge request \S*!\d+")
_CAUSES = {
    "missing_baseline_commit": "The bundle names no commit that this clone has",
    "baseline_not_ancestor_of_head": (
        "The bundle's commit is not in this history, which was rewritten or is another branch's"
    ),
}


@attrs.frozen
class Baseline:
    commit: str
    problem: str = ""


@attrs.frozen(kw_only=True)
class PolicyDecision:
    policy: str
    trigger: bool
    reason: str
    baseline: str
    new_commits: int = 0


def find_baseline(repository: Repository, bundle: Bundle) -> Baseline:
    named = bundle.page(pages.PROFILE).field("local_head")
    if not named:
        listed = re.findall(r"(?m)^## Commit ([0-9a-f]{4,})", bundle.page(pages.COMMITS).body)
        named = min(filter(repository.contains, listed), key=repository.count, default="")
    sha = repository.resolve(named) if re.fullmatch(r"[0-9a-fA-F]{4,64}", named) else ""
    if not sha:
        return Baseline(named, "missing_baseline_commit")
    return Baseline(sha, "" if repository.contains(sha) else "baseline_not_ancestor_of_head")


def decide(repository: Repository, bundle: Bundle, settings: Settings) -> PolicyDecision:
    """Apply the update policy. No code host is asked."""
    baseline, policy = find_baseline(repository, bundle), settings.update_policy
    if baseline.problem:
        return PolicyDecision(
            policy=policy, trigger=True, reason=baseline.problem, baseline=baseline.commit
        )
    new_commits = repository.count(baseline.commit)
    written = bundle.page(pages.PROFILE).generated_at or datetime.fromtimestamp(
        (bundle.path / pages.PROFILE).stat().st_mtime, UTC
    )
    is_old = datetime.now(UTC) - written >= timedelta(hours=settings.cooldown_hours)
    old = "cooldown_elapsed" if is_old else ""
    many = "commit_threshold_reached" if new_commits >= settings.commit_threshold else ""
    merged = "pull_request_merged" if _MERGED.search(repository.messages(baseline.commit)) else ""
    reason = {
        "every-commit": "new_commits",
        "commit-count": many,
        "daily": old,
        "pull-request": merged,
        "pull-request-or-daily": merged or old,
        "adaptive": many or old,
    }[policy]
    return PolicyDecision(
        policy=policy,
        trigger=bool(new_commits and reason),
        reason=(reason or "not_due") if new_commits else "up_to_date",
        baseline=baseline.commit,
        new_commits=new_commits,
    )


def detect(repository: Repository, settings: Settings, clean: Clean) -> dict[str, object]:
    """Give the report of `detect-updates`."""
    bundle = Bundle.of(repository)
    try:
        pages.read_text(bundle.path / pages.PROFILE)
    except sdk.Unreadable as error:
        raise sdk.Refusal(
            f"{bundle.path / pages.PROFILE} {error}.",
            "`memorax repo-memory build` writes it where there is none.",
        ) from error
    baseline = find_baseline(repository, bundle)
    skipped = "history_disabled_by_policy" if settings.history_mode == "none" else baseline.problem
    since = repository.head if skipped else baseline.commit
    evidence, total = gather(repository, settings, clean, since), repository.count(since)
    notices = list(evidence.notices)
    if skipped in _CAUSES:
        notices.append(f"{_CAUSES[skipped]}. `memorax repo-memory build` starts afresh.")
    if total > len(evidence.commits):
        notices.append(f"{total} commits are new; raise --commit-limit to list them all.")
    pull_requests = _delta(evidence.pull_requests, bundle.page(pages.PULL_REQUESTS))
    issues = _delta(evidence.issues, bundle.page(pages.ISSUES))
    needed = {
        f"Add the new commits to {pages.COMMITS}.": evidence.commits,
        f"Add or replace the upsert_numbers in {pages.PULL_REQUESTS}.": pull_requests[
            "upsert_numbers"
        ],
        f"Add or replace the upsert_numbers in {pages.ISSUES}.": issues["upsert_numbers"],
        f"Revise {pages.PROFILE}, with its local_head and generated_at.": (
            baseline.commit != repository.head
        ),
    }
    return {
        "ok": True,
        "repo_path": str(repository.root),
        "memory_path": str(bundle.path),
        "baseline": {
            "local_head": baseline.commit,
            "generated_at": bundle.page(pages.PROFILE).field("generated_at"),
        },
        "current": {"local_head": repository.head, "local_branch": repository.branch},
        "notices": notices,
        "actions": [action for action, cause in needed.items() if cause],
        "deltas": {
            "local_commits": [commit_facet(each, evidence.name) for each in evidence.commits],
            "local_commit_status": {"status": "skipped" if skipped else "ok", "reason": skipped},
            "pull_requests": pull_requests,
            "issues": issues,
        },
    }


def _delta(items: list[Item], page: Page) -> dict[str, list[int]]:
    known = {int(n) for n in re.findall(r"(?m)^## (?:PR/MR|PR|MR|Issue) [#!](\d+)", page.body)}
    written = page.generated_at
    current = {item.number for item in items}
    updated = known & {item.number for item in items if not written or item.updated_at > written}
    return {
        "added_numbers": sorted(current - known),
        "updated_numbers": sorted(updated),
        "upsert_numbers": sorted((current - known) | updated),
        "baseline_only_numbers": sorted(known - current),
    }
