"""The settings under `extensions.repo_memory`."""

from typing import Literal

import attrs

HistoryMode = Literal["none", "commits-only", "local-only", "provider", "provider-required"]
UpdatePolicy = Literal[
    "every-commit", "commit-count", "daily", "pull-request", "pull-request-or-daily", "adaptive"
]
_POSITIVE = attrs.validators.ge(1)


@attrs.frozen(kw_only=True)
class Settings:
    history_mode: HistoryMode = "provider"
    """Which history to collect: none, commits, or also the code host's pull requests and issues."""
    commit_limit: int = attrs.field(default=30, validator=_POSITIVE)
    """How many commits to collect."""
    pr_limit: int = attrs.field(default=30, validator=_POSITIVE)
    """How many merged pull requests to collect."""
    issue_limit: int = attrs.field(default=30, validator=_POSITIVE)
    """How many issues to collect."""
    summary_chars: int = attrs.field(default=4000, validator=_POSITIVE)
    """How many characters of each description `raw/` keeps."""
    update_policy: UpdatePolicy = "adaptive"
    """When `repo-memory maintain` updates a bundle that has new commits."""
    commit_threshold: int = attrs.field(default=5, validator=_POSITIVE)
    """How many new commits the update policy counts as many."""
    cooldown_hours: int = attrs.field(default=24, validator=attrs.validators.ge(0))
    """The age at which the update policy counts the profile as old."""
    job_client: str = ""
    """The id of the client that writes pages in the background. Empty is off."""
    job_minutes: int = attrs.field(default=10, validator=_POSITIVE)
    """After this long, a job's process group is ended and the job fails."""
    jobs_per_day: int = attrs.field(default=2, validator=attrs.validators.ge(0))
    """The most jobs in any 24 hours, over all repositories. Failed ones count."""
