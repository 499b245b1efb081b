"""The command for a headless run that reads a job's folder and writes only where the job says."""

import json
import re
from pathlib import Path

import attrs

from memorax import sdk


@attrs.frozen
class _Account:
    """The user's settings that decide which model answers, and on whose account."""

    model: str | None = None
    key_helper: str | None = attrs.field(default=None, alias="apiKeyHelper")
    env: dict[str, object] = attrs.field(factory=dict)


def runner(config_home: Path, job: sdk.Job) -> sdk.Runner:
    # --restricted ignores all settings files, whose rules could allow more, and the account too.
    account = sdk.read_settings(config_home / "settings.json", _Account)
    carried = {"model": account.model, "apiKeyHelper": account.key_helper}
    # A rule is a gitignore pattern, in which a second leading slash means the file system's root.
    pattern = re.sub(r"[\\*?\[\]]", r"\\\g<0>", job.writable.as_posix())
    settings = {
        **{key: value for key, value in carried.items() if value},
        "disableAllHooks": True,
        "permissions": {"allow": [f"Edit(/{pattern}/**)"]},
    }
    return sdk.Runner(
        argv=(
            "claude",
            "--print",
            "--no-session-persistence",
            "--restricted",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--tools=Read,Glob,Grep,Edit,Write",
            "--permission-mode=dontAsk",
            f"--add-dir={job.writable}",
            f"--settings={json.dumps(settings)}",
        ),
        stdin=job.prompt,
        environment={name: str(value) for name, value in account.env.items()},
    )
