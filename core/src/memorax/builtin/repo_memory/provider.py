"""Fetch pull requests and issues through the user's own `gh` or `glab`."""

import os
import re
import shutil
import subprocess
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import attrs

from memorax import sdk
from memorax.builtin.repo_memory.repository import Repository

_SECONDS = 30
_TOOLS = {"github": "gh", "gitlab": "glab"}
_REMOTE = re.compile(
    r"(?:(?P<scheme>\w+)://)?(?:[^/]*@)?(?P<host>\w[\w.-]*)(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<path>[\w.-]+(?:/[\w.-]+?)+)(?:\.git)?/?"
)


class Unavailable(sdk.Refusal):
    """The code host could not be asked."""


@attrs.frozen
class Remote:
    """A repository on a code host, without the credentials of its URL."""

    provider: str = "none"
    host: str = ""
    full_name: str = ""

    @classmethod
    def of(cls, repository: Repository) -> "Remote":
        for match in filter(None, map(_REMOTE.fullmatch, repository.remote_urls())):
            port = match["port"] if match["scheme"] in ("http", "https") else None
            for provider in _TOOLS:
                if provider in match["host"].lower():
                    return cls(provider, match["host"] + (port or ""), match["path"])
        return cls()

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.full_name}" if self.host else ""

    @property
    def raw_name(self) -> str:
        return f"raw/{self.provider}-facets.json"


@attrs.frozen(kw_only=True)
class Item:
    """A pull request, merge request or issue."""

    kind: str
    number: int
    title: str
    body: str
    state: str
    url: str
    updated_at: datetime
    labels: list[str]
    branch: str
    merge_commit: str
    files: list[str]


@attrs.frozen
class _GitHubCommit:
    oid: str


@attrs.frozen
class _GitHubFile:
    path: str


@attrs.frozen
class _GitHubLabel:
    name: str


@attrs.frozen(kw_only=True)
class _GitHubItem:
    number: int
    title: str
    body: str
    state: str
    url: str
    updated_at: datetime = attrs.field(alias="updatedAt")
    labels: list[_GitHubLabel]
    branch: str = attrs.field(alias="headRefName", default="")
    merge_commit: _GitHubCommit | None = attrs.field(alias="mergeCommit", default=None)
    files: list[_GitHubFile] | None = None

    def as_item(self, kind: str) -> Item:
        return Item(
            kind=kind,
            number=self.number,
            title=self.title,
            body=self.body,
            state=self.state.lower(),
            url=self.url,
            updated_at=self.updated_at,
            labels=[label.name for label in self.labels],
            branch=self.branch,
            merge_commit=self.merge_commit.oid if self.merge_commit else "",
            files=[file.path for file in self.files or ()],
        )


@attrs.frozen(kw_only=True)
class _GitLabItem:
    iid: int
    title: str
    description: str | None
    state: str
    web_url: str
    updated_at: datetime
    labels: list[str]
    source_branch: str = ""
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None
    sha: str | None = None

    def as_item(self, kind: str) -> Item:
        return Item(
            kind=kind,
            number=self.iid,
            title=self.title,
            body=self.description or "",
            state=self.state,
            url=self.web_url,
            updated_at=self.updated_at,
            labels=self.labels,
            branch=self.source_branch,
            # A fast-forward merge makes no commit of its own.
            merge_commit=self.merge_commit_sha or self.squash_commit_sha or self.sha or "",
            files=[],
        )


def fetch(repository: Repository, remote: Remote, pr_limit: int, issue_limit: int) -> list[Item]:
    """Give recent issues, and the recent pull requests that the snapshot contains."""
    if remote.provider not in _TOOLS:
        raise Unavailable("no remote is on GitHub or GitLab.", "add one with `git remote add`.")
    tool = _TOOLS[remote.provider]
    if not shutil.which(tool):
        raise Unavailable(f"{tool} is not installed.", f"install it and run `{tool} auth login`.")
    try:
        _ask(repository.root, tool, "auth", "status", "--hostname", remote.host)
    except Unavailable as error:
        raise Unavailable(
            f"{tool} is not logged in to {remote.host}, or cannot reach it.",
            f"run `{tool} auth login --hostname {remote.host}`.",
        ) from error
    ask = _github if tool == "gh" else _gitlab
    try:
        items = ask(repository.root, remote, pr_limit, issue_limit)
    except sdk.Unreadable as error:
        raise Unavailable(f"{tool} gave an unexpected answer: {error}.", "update it.") from error
    return [i for i in items if i.kind == "issue" or repository.contains(i.merge_commit)]


def _github(root: Path, remote: Remote, pr_limit: int, issue_limit: int) -> list[Item]:
    def listed(kind: str, state: str, limit: int, more_fields: str = "") -> list[Item]:
        fields = f"number,title,body,state,url,updatedAt,labels{more_fields}"
        which = ("--repo", f"{remote.host}/{remote.full_name}", "--state", state)
        answer = _ask(root, "gh", kind, "list", *which, "--limit", str(limit), "--json", fields)
        return [each.as_item(kind) for each in sdk.parse_json(answer, list[_GitHubItem])]

    items = listed("pr", "merged", pr_limit, ",headRefName,mergeCommit,files")
    try:
        return items + listed("issue", "all", issue_limit)
    except Unavailable as error:
        if "disabled issues" not in str(error):
            raise
        return items


def _gitlab(root: Path, remote: Remote, pr_limit: int, issue_limit: int) -> list[Item]:
    def listed(kind: str, query: str, limit: int) -> list[Item]:
        size, found = min(limit, 100), list[_GitLabItem]()
        for page in range(-(-limit // size)):
            project = f"projects/{quote(remote.full_name, safe='')}"
            path = f"{project}/{query}&order_by=updated_at&per_page={size}&page={page + 1}"
            answer = _ask(root, "glab", "api", "--hostname", remote.host, path)
            found += sdk.parse_json(answer, list[_GitLabItem])
            if len(found) < (page + 1) * size:
                break
        return [each.as_item(kind) for each in found[:limit]]

    merged = listed("mr", "merge_requests?state=merged", pr_limit)
    return merged + listed("issue", "issues?scope=all", issue_limit)


def _ask(root: Path, tool: str, *arguments: str) -> bytes:
    hint = f"see `{tool} auth status`, or use `--history-mode local-only`."
    try:
        done = subprocess.run(
            [tool, *arguments],
            cwd=root,
            env={**os.environ, "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise Unavailable(f"{tool} gave no answer in {_SECONDS} seconds.", hint) from error
    except OSError as error:
        raise Unavailable(f"{tool} cannot be run: {error.strerror}.", hint) from error
    if done.returncode:
        raise Unavailable(f"{tool} failed: {done.stderr.decode(errors='replace').strip()}", hint)
    return done.stdout
