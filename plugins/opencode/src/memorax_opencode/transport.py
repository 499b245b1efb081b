"""The edit that installs `transport.js`, the plugin that runs inside OpenCode.

It appends recalled text to the results of the shell and file tools. A tool that throws gets none.
"""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_opencode import payloads, tool_calls


def edit(config_home: Path, runtime: sdk.HookRuntime) -> sdk.Edit:
    template = Path(__file__).with_name("transport.js").read_text("utf-8")
    settings = json.dumps(
        {
            "argv": runtime.argv,
            "keys": payloads.KEYS,
            "planKeys": payloads.PLAN_KEYS,
            "planFile": tool_calls.PLAN_FILE.pattern,
            "outputKeys": payloads.OUTPUT_KEYS,
            "tools": tool_calls.WATCHED_TOOLS,
        }
    )
    # OpenCode loads every .js file in this folder, with no entry in its settings.
    path = config_home / "plugins" / "memorax.js"
    return sdk.ManagedFile(path, template.replace("__SETTINGS__", settings), runtime.marker)


def findings() -> Iterator[sdk.Finding]:
    if os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield sdk.Finding(
            problem="OPENCODE_PURE switches off all plugins, so nothing is captured or recalled.",
            hint="remove that variable from your environment, then restart OpenCode.",
        )
