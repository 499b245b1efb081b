"""The command for a headless run that has no network and writes only where the job says."""

from pathlib import Path

import attrs
import tomlkit

from memorax import sdk
from memorax_codex.config import parse_toml

_SETTINGS = (
    'approval_policy="never"',
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.network_access=false",
    "sandbox_workspace_write.exclude_slash_tmp=true",
    "sandbox_workspace_write.exclude_tmpdir_env_var=true",
    'web_search="disabled"',
    "notify=[]",
)
_FEATURES_OFF = ("hooks", "apps", "plugins", "browser_use", "computer_use", "multi_agent")


@attrs.frozen
class _Servers:
    mcp_servers: dict[str, object] = attrs.field(factory=dict)


def runner(config_home: Path, job: sdk.Job) -> sdk.Runner:
    settings = (
        *_SETTINGS,
        *(f"features.{name}=false" for name in _FEATURES_OFF),
        _servers_off(config_home / "config.toml"),
    )
    return sdk.Runner(
        argv=(
            "codex",
            "exec",
            "--ephemeral",
            "--ignore-rules",
            "--sandbox=workspace-write",
            # The sandbox always lets Codex write in its working folder.
            f"--cd={job.writable}",
            "--skip-git-repo-check",
            *(f"--config={setting}" for setting in settings),
        ),
        stdin=job.prompt,
    )


def _servers_off(config: Path) -> str:
    """MCP servers run outside the sandbox, and can only be switched off by name."""
    text = config.read_text("utf-8-sig") if config.exists() else ""
    _, found = parse_toml(config, text, _Servers)
    names = (tomlkit.key(name).as_string() for name in found.mcp_servers)
    return "mcp_servers={" + ",".join(f"{name}={{enabled=false}}" for name in names) + "}"
