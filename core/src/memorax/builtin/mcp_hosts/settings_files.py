"""Where each host keeps its MCP servers."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

import attrs
import platformdirs


@attrs.frozen
class McpHost:
    name: str
    places: Mapping[Path, Path]
    """Each settings file, with the folder that shows that a version which reads it is here."""
    key: str = "mcpServers"
    fields: Mapping[str, str] = attrs.field(factory=dict)

    @property
    def is_installed(self) -> bool:
        return any(map(os.path.isdir, self.places.values()))

    @property
    def file(self) -> Path:
        return next(iter(self.places))

    @property
    def files_in_use(self) -> list[Path]:
        return [file for file, sign in self.places.items() if os.path.isdir(sign)] or [self.file]


def _in(*files: Path) -> dict[Path, Path]:
    return {file: file.parent for file in files}


def hosts() -> dict[str, McpHost]:
    home, apps = Path.home(), platformdirs.user_config_path(roaming=True)
    # These follow Linux on macOS too.
    config = home / ".config" if sys.platform == "darwin" else apps
    zed = config / ("Zed" if os.name == "nt" else "zed")
    code, cline = apps / "Code/User", "settings/cline_mcp_settings.json"
    extension = code / "globalStorage/saoudrizwan.claude-dev"
    from_the_store = platformdirs.user_data_path().glob("Packages/Claude_*/LocalCache/Roaming")
    desktop = (each / "Claude/claude_desktop_config.json" for each in (apps, *from_the_store))
    windsurf = (home / ".codeium/windsurf", config / "devin")
    return {
        "vscode": McpHost("VS Code", _in(code / "mcp.json"), "servers", {"type": "stdio"}),
        "zed": McpHost("Zed", _in(zed / "settings.json"), "context_servers"),
        "windsurf": McpHost("Windsurf", _in(*(each / "mcp_config.json" for each in windsurf))),
        "cline": McpHost(
            "Cline", {home / ".cline/data" / cline: home / ".cline", extension / cline: extension}
        ),
        "claude-desktop": McpHost("Claude Desktop", _in(*desktop)),
    }
