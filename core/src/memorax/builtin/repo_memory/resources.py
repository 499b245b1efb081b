"""The pages that list commits, pull requests and issues."""

import re

from memorax import sdk
from memorax.builtin.repo_memory.evidence import Evidence, modules
from memorax.builtin.repo_memory.markdown import blocks, code, codes, prose
from memorax.builtin.repo_memory.pages import RAW_COMMITS, Page
from memorax.builtin.repo_memory.provider import Item
from memorax.builtin.repo_memory.repository import Commit

_DESCRIPTION_CHARACTERS = 500
_CLOSES = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)")


def commits_page(evidence: Evidence) -> Page:
    missing = "history_disabled" if evidence.settings.history_mode == "none" else ""
    sections = [_commit(commit) for commit in evidence.commits]
    return _page(evidence, "commit", "Commit", sections, missing)


def pull_requests_page(evidence: Evidence) -> Page:
    sections = [_pull_request(item) for item in evidence.pull_requests]
    return _page(evidence, "pr", "Pull Request", sections, evidence.items_missing)


def issues_page(evidence: Evidence) -> Page:
    sections = [_issue(item, evidence.pull_requests) for item in evidence.issues]
    return _page(evidence, "issue", "Issue", sections, evidence.items_missing)


def _page(evidence: Evidence, kind: str, title: str, sections: list[str], missing: str) -> Page:
    source, raw = f"{evidence.remote.provider}_resource_facets", evidence.remote.raw_name
    if kind == "commit":
        source, raw = "git_commit_facets", RAW_COMMITS
    fields = {
        "schema": f"repo_memory_{kind}_resource.v0.1",
        "repo_full_name": evidence.name,
        "generated_at": evidence.gathered_at,
        "source": missing or source,
        "resource_count": str(len(sections)),
        "trust_state": "unavailable_local_only" if missing else "draft_resource",
        "raw_source": "" if missing else f"../{raw}",
    }
    empty = "These were not collected, which does not mean that none exist." if missing else "None."
    return Page(fields, blocks(f"# {title} Resource Snapshot", *(sections or [empty])))


def _entry(heading: str, facts: dict[str, str]) -> str:
    bullets = (f"- {name}: {value}" for name, value in facts.items() if value not in ("", "-"))
    return blocks(f"## {heading}", "\n".join(bullets))


def _commit(commit: Commit) -> str:
    diff = f"{sdk.counted(commit.changed_files, 'file')}, +{commit.additions}/-{commit.deletions}"
    facts = {
        "SHA": code(commit.sha),
        "Author": code(commit.author),
        "Authored": code(commit.authored_at),
        "Path modules": codes(modules(commit.files)),
        "Description": prose(commit.body, _DESCRIPTION_CHARACTERS),
        "Key files": codes(commit.files[:8]),
        "Diff": code(diff) if commit.files else "",
        "Parent count": code(str(len(commit.parents))),
        "Raw lookup": code(f"facetId=commit.{commit.short_sha}"),
    }
    return _entry(f"Commit {commit.short_sha}: {prose(commit.title)}", facts)


def _item_facts(item: Item, particular: dict[str, str]) -> dict[str, str]:
    return {
        "State": code(item.state),
        "Labels": codes(item.labels),
        "Description": prose(item.body, _DESCRIPTION_CHARACTERS),
        **particular,
        "URL": prose(item.url),
        "Raw lookup": code(f"facetId={item.kind}.{item.number}"),
    }


def _closed_by(pull_request: Item) -> list[str]:
    return list(dict.fromkeys(_CLOSES.findall(f"{pull_request.title}\n{pull_request.body}")))


def _pull_request(item: Item) -> str:
    facts = {
        "Branch": code(item.branch),
        "Path modules": codes(modules(item.files)),
        "Key files": codes(item.files[:8]),
        "Linked issues": ", ".join(f"#{number}" for number in _closed_by(item)),
        "Commit signal": code(item.merge_commit),
    }
    return _entry(f"PR/MR #{item.number}: {prose(item.title)}", _item_facts(item, facts))


def _issue(item: Item, pull_requests: list[Item]) -> str:
    linked = (f"#{each.number}" for each in pull_requests if str(item.number) in _closed_by(each))
    facts = _item_facts(item, {"Linked PRs": ", ".join(linked)})
    return _entry(f"Issue #{item.number}: {prose(item.title)}", facts)
