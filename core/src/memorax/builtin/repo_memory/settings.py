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
    commit_limit: int = attrs.field(default=30, validator=_POSITIVE)
    pr_limit: int = attrs.field(default=30, validator=_POSITIVE)
    issue_limit: int = attrs.field(default=30, validator=_POSITIVE)
    summary_chars: int = attrs.field(default=4000, validator=_POSITIVE)
    update_policy: UpdatePolicy = "adaptive"
    commit_threshold: int = attrs.field(default=5, validator=_POSITIVE)
    cooldown_hours: int = attrs.field(default=24, validator=attrs.validators.ge(0))
    job_client: str = ""
    """The client that writes pages in the background. Empty means off."""
    job_minutes: int = attrs.field(default=10, validator=_POSITIVE)
    jobs_per_day: int = attrs.field(default=2, validator=attrs.validators.ge(0))
