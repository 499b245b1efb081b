"""Gather redacted history as facets, and store it in `raw/`."""

import os
import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

import attrs

from memorax import sdk
from memorax.builtin.repo_memory import pages, provider
from memorax.builtin.repo_memory.bundle import Bundle
from memorax.builtin.repo_memory.provider import Item, Remote
from memorax.builtin.repo_memory.repository import Commit, Repository
from memorax.builtin.repo_memory.settings import Settings

Clean = Callable[[str], str]
_PREPARE_REPORT = "raw/prepare-report.json"
_MAX_FILES = 100


@attrs.frozen(kw_only=True)
class Evidence:
    repository: Repository
    remote: Remote
    settings: Settings
    gathered_at: str
    commits: list[Commit]
    items: list[Item]
    items_missing: str
    """Why pull requests and issues were not fetched, as a resource page's `source`."""
    notices: list[str]

    @property
    def name(self) -> str:
        return self.remote.full_name or self.repository.root.name

    @property
    def pull_requests(self) -> list[Item]:
        return [item for item in self.items if item.kind != "issue"]

    @property
    def issues(self) -> list[Item]:
        return [item for item in self.items if item.kind == "issue"]


@attrs.frozen
class _KnownFacet:
    id: str = attrs.field(alias="facetId")


def gather(repository: Repository, settings: Settings, clean: Clean, since: str = "") -> Evidence:
    remote, mode = Remote.of(repository), settings.history_mode
    items, notices, items_missing = [], [], ""
    if repository.is_shallow:
        notices.append("This clone is shallow; `git fetch --unshallow` brings the older history.")
    if mode in ("provider", "provider-required"):
        try:
            items = provider.fetch(repository, remote, settings.pr_limit, settings.issue_limit)
        except provider.Unavailable as error:
            cause = f"Pull requests and issues were not collected: {clean(str(error))[:400]}"
            if mode == "provider-required":
                raise sdk.Refusal(cause, error.hint) from error
            notices.append(f"{cause} To get them, {error.hint}")
            items_missing = "provider_unavailable"
    else:
        items_missing = "history_disabled" if mode == "none" else "provider_skipped_local_only"

    def cleaned_commit(commit: Commit) -> Commit:
        return attrs.evolve(
            commit,
            author=clean(commit.author),
            title=clean(commit.title),
            body=clean(commit.body)[: settings.summary_chars],
            files=[clean(path) for path in commit.files],
        )

    def cleaned_item(item: Item) -> Item:
        files = item.files
        if item.merge_commit and not files:
            files = repository.commits(1, tip=repository.resolve(item.merge_commit))[0].files
        return attrs.evolve(
            item,
            title=clean(item.title),
            body=clean(item.body)[: settings.summary_chars],
            labels=[clean(label) for label in item.labels],
            branch=clean(item.branch),
            url=clean(item.url),
            files=[clean(path) for path in files[:_MAX_FILES]],
        )

    commits = [] if mode == "none" else repository.commits(settings.commit_limit, since)
    return Evidence(
        repository=repository,
        remote=remote,
        settings=settings,
        gathered_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        commits=[cleaned_commit(attrs.evolve(c, files=c.files[:_MAX_FILES])) for c in commits],
        items=[cleaned_item(item) for item in items],
        items_missing=items_missing,
        notices=notices,
    )


def modules(files: list[str]) -> list[str]:
    """Give the top folders of some files, the most touched first."""
    counts = Counter(path.split("/")[0] for path in files if "/" in path)
    return [name for name, _ in counts.most_common(8)]


def commit_facet(commit: Commit, repo: str) -> dict[str, object]:
    return {
        "facetId": f"commit.{commit.short_sha}",
        "sourceType": "commit",
        "provider": "local_git",
        "repo": repo,
        "sha": commit.sha,
        "short_sha": commit.short_sha,
        "parents": commit.parents,
        "is_merge": len(commit.parents) > 1,
        "title": commit.title,
        "summary": commit.body or commit.title,
        "author": commit.author,
        "authoredAt": commit.authored_at,
        "updatedAt": commit.committed_at,
        "files": commit.files,
        "path_modules": modules(commit.files),
        "key_files": commit.files[:8],
        "changed_files": commit.changed_files,
        "additions": commit.additions,
        "deletions": commit.deletions,
        "symbols": [],
        "evidence": [f"commit {commit.short_sha}: {commit.title}"],
    }


def _item_facet(item: Item, remote: Remote) -> dict[str, object]:
    return {
        "facetId": f"{item.kind}.{item.number}",
        "sourceType": item.kind,
        "provider": remote.provider,
        "repo": remote.full_name,
        "number": item.number,
        "title": item.title,
        "summary": item.body or item.title,
        "state": item.state,
        "url": item.url,
        "updatedAt": item.updated_at.isoformat(),
        "labels": item.labels,
        "branch": item.branch,
        "merge_commit": item.merge_commit,
        "files": item.files,
        "path_modules": modules(item.files),
        "symbols": [],
        "evidence": [f"{item.kind} #{item.number}: {item.title}"],
    }


def store(evidence: Evidence, bundle: Bundle) -> dict[str, object]:
    """Write `raw/`, and give the report of `collect`."""
    repository, remote = evidence.repository, evidence.remote
    fresh = {pages.RAW_COMMITS: [commit_facet(each, evidence.name) for each in evidence.commits]}
    if not evidence.items_missing:
        fresh[remote.raw_name] = [_item_facet(item, remote) for item in evidence.items]
    # All is read before anything is written, so a refusal leaves the bundle as it was.
    files = {name: [*facets, *_still_cited(bundle, name, facets)] for name, facets in fresh.items()}
    gitignore_updated = bundle.hide_from_git()
    for name, facets in files.items():
        bundle.write_json(name, facets)
    paths = {"repo_path": str(repository.root), "memory_path": str(bundle.path)}
    prepared = {
        "prepared_at": evidence.gathered_at,
        **paths,
        "is_git_repo": True,
        "local_head": repository.head,
        "local_branch": repository.branch,
        "working_tree_state": repository.working_tree_state(),
        "git_remotes": [remote.url] if remote.url else [],
        "gitignore_rule": "*",
        "gitignore_updated": gitignore_updated,
    }
    bundle.write_json(_PREPARE_REPORT, prepared)
    return {
        "ok": True,
        **paths,
        "provider": remote.provider,
        "notices": [*evidence.notices, *(f"{name} {why}." for name, why in bundle.kept.items())],
        "effective_settings": {
            name: getattr(evidence.settings, name)
            for name in ("history_mode", "commit_limit", "pr_limit", "issue_limit", "summary_chars")
        },
        "steps": {
            "prepare": {"ok": True},
            "git_commits": {"ok": True, "skipped": evidence.settings.history_mode == "none"},
            "provider_facets": {
                "ok": evidence.items_missing != "provider_unavailable",
                "skipped": bool(evidence.items_missing),
                "reason": evidence.items_missing,
            },
        },
        "outputs": {
            "prepare_report": str(bundle.path / _PREPARE_REPORT),
            "commit_facets": str(bundle.path / pages.RAW_COMMITS),
            "provider_facets": "" if evidence.items_missing else str(bundle.path / remote.raw_name),
        },
        "counts": {
            "commits": len(evidence.commits),
            "pull_requests": len(evidence.pull_requests),
            "issues": len(evidence.issues),
        },
        "next_step": "Write the pages or run `memorax repo-memory build`, then validate.",
    }


def _still_cited(bundle: Bundle, name: str, fresh: list[dict[str, object]]) -> list[object]:
    """Give the older facets that an authored page looks up: leaving the window is no deletion."""
    if not os.path.lexists(bundle.path / name):
        return []
    try:
        old = sdk.parse_json(pages.read_text(bundle.path / name), list[object])
        ids = [sdk.structure(facet, _KnownFacet).id for facet in old]
    except sdk.Unreadable as error:
        raise sdk.Refusal(
            f"{bundle.path / name}: {error}. Nothing was changed.",
            "repair or delete that file, then run this again.",
        ) from error
    every_page = map(bundle.page, pages.page_names(bundle.path))
    authored = "\n".join(page.body for page in every_page if not page.is_generated)
    cited = set(re.findall(r"facetId=(\w+\.\w+)", authored)) - {each["facetId"] for each in fresh}
    return [facet for facet, facet_id in zip(old, ids, strict=True) if facet_id in cited]
