"""Build the module that DSH loads: `transport.mjs`, after settings that tell it what to send.

Recalled text follows a tool's result as a message of its own, since a program may read the result.
"""

import json
import typing
from pathlib import Path

import attrs

from memorax import sdk
from memorax_dsh import events, tool_calls

_MARKER = "Written by `memorax setup`."


def module(runtime: sdk.HookRuntime) -> sdk.ManagedFile:
    settings = {
        "argv": runtime.argv,
        "message": _shape(events.Message),
        "events": {name: _shape(kind) for name, kind in events.KINDS.items()},
        "decidingTools": tool_calls.DECIDING_TOOLS,
        "shellTools": tool_calls.SHELL_TOOLS,
        "fileTools": tool_calls.FILE_TOOLS,
        "arguments": _shape(events.Arguments),
        "sentAlone": [events.COMPACTION_END],
    }
    code = Path(__file__).with_suffix(".mjs").read_text("utf-8")
    content = f"// {_MARKER}\nconst SETTINGS = {json.dumps(settings)};\n\n{code}"
    return sdk.ManagedFile(runtime.folder / "plugin.mjs", content, _MARKER)


def _shape(kind: type) -> object:
    """Name the fields that a class reads, so that nothing else enters a payload."""
    if typing.get_origin(kind) is list:
        return _shape(typing.get_args(kind)[0])
    if not attrs.has(kind):
        return True
    return {
        field.alias: _shape(field.metadata.get("read_as", field.type))
        for field in attrs.fields(kind)
    }
