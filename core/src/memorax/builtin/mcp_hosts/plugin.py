"""Register the MCP server in the hosts that `settings_files.py` knows."""

from collections.abc import Iterable
from pathlib import Path

from memorax import sdk
from memorax.builtin.mcp_hosts.settings_files import hosts


@sdk.hookimpl
def memorax_clients() -> Iterable[sdk.Client]:
    for key, host in hosts().items():
        yield sdk.Client(
            id=key,
            name=host.name,
            authority=sdk.Authority.NONE,
            config_home=host.file.parent,
            installed=host.is_installed,
            sdk_version=2,
        )


@sdk.hookimpl
def memorax_integration(client: sdk.Client, runtime: sdk.HookRuntime) -> Iterable[sdk.Edit]:
    host = hosts()[client.id]
    command, *args = runtime.mcp_argv
    entry = {**host.fields, "command": command, "args": args}
    for file in host.files_in_use:
        yield sdk.JsonEntry(file, (host.key, "memorax"), entry, runtime.marker, jsonc=True)


@sdk.hookimpl
def memorax_recognize_scope(client: sdk.Client, folder: Path) -> sdk.Workspace:
    """Without a project, a desktop app starts its servers wherever it was started itself."""
    is_nowhere = folder in (Path(folder.anchor), Path.home().resolve())
    return sdk.Workspace(folder=folder, projectless=is_nowhere)
