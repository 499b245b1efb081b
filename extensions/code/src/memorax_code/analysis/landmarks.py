"""Choose what a newcomer should see first: the entry points and the central types."""

from collections import Counter
from typing import Any

from memorax import sdk
from memorax_code.analysis.central import central
from memorax_code.analysis.entries import entry_points
from memorax_code.analysis.roles import example_of
from memorax_code.questions import Workspace

_OF_A_KIND, _TYPES = 8, 10


def landmarks(workspace: Workspace) -> dict[str, Any]:
    """Give the fields of each `sdk.Landmark`."""
    rows, shown = [], Counter[str]()
    for entry in entry_points(workspace):
        if not example_of(entry.path) and shown[entry.kind] < _OF_A_KIND:
            shown[entry.kind] += 1
            start = None if entry.lines else entry.start
            runs = f", runs {start.qualified_name}" if start and start.kind != "module" else ""
            rows.append(("entry", entry.name, entry.path, entry.kind + runs))
    for each in central(workspace, _TYPES, only_types=True)["results"]:
        if each["files"] and not example_of(each["path"]):
            note = f"{each['kind']}, used by {sdk.counted(each['files'], 'other file')}"
            rows.append(("type", each["qualified_name"], each["path"], note))
    return {"results": [dict(zip(("role", "name", "path", "note"), r, strict=True)) for r in rows]}
