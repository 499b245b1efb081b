"""The edit that adds our row to the patch file that all DSH profiles load.

DSH refuses to start unless this file is absent or holds a YAML list. The file is the user's and may
hold code (`!!js`), so it is edited as text and parsed no further than to nodes.

The row disables itself if our module is gone, so DSH still starts. Since an empty file is refused
too, uninstall deletes one or leaves `[]`.
"""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import attrs
import yaml

from memorax import sdk

NAME = "cordis.patch.yml"
_ID, _MCP_ID = "memorax", "memorax-mcp"
_MCP_CLIENT = "@deepseek-ai/dsh-mcp-client"
_BEGIN, _END = "# >>> MemoraX", "# <<< MemoraX"
_HAD_NO_LIST = " (this file held no list before)"
_BLOCK = re.compile(rf"(?m)^ *{_BEGIN}(?P<note>.*)\n(?s:.*?)^ *{_END}$")
_MARKER = re.compile(rf"(?m)^ *(?:{_BEGIN}|{_END})")
_DOCUMENT_START = re.compile(r"(?:(?:(?:[ \t]*(?:#.*)?|%.*)\n)*---.*\n?)?")


@attrs.frozen
class PluginRow(sdk.Edit):
    """Comes first in the list, so that the user's own rows can switch it off."""

    module: Path
    mcp_argv: tuple[str, ...]

    def describe(self) -> str:
        return "add a row that loads the MemoraX plugin and MCP server"

    def added(self, text: str) -> str:
        rows = self.rows(text)
        if found := self._find(text):
            changed = text[: found.start()] + self._block(rows, found["note"]) + text[found.end() :]
        elif rows and rows.flow_style:
            inside = text.index("[", rows.start_mark.index) + 1
            changed = f"{text[:inside]}\n{self._block(rows)}\n{text[inside:]}"
        else:
            block = self._block(rows, _HAD_NO_LIST if text and not rows else "")
            start = found.end() if (found := _DOCUMENT_START.match(text)) else 0
            before, after = text[:start], text[start:]
            changed = f"{before}{block}\n{after}" if before[-1:] in "\n" else f"{before}\n{block}"
        self._check(changed)
        return changed

    def removed(self, text: str) -> str:
        if not (found := self._find(text)):
            return text
        self.rows(text)
        before, after = text[: found.start()], text[found.end() :]
        if not after or before.endswith("[\n"):
            before = before.removesuffix("\n")
        rest = before + after[1:]
        as_it_was = found["note"] if rest else not self.path.is_symlink()
        if as_it_was or self.rows(rest):
            return rest
        # Ours was the last row, and a file without a list would keep DSH from starting.
        return f"{text[: found.start()]}[]{after}"

    def rows(self, text: str) -> yaml.SequenceNode | None:
        """Give the file's list, or None if it holds nothing but comments."""
        try:
            root = yaml.compose(text, Loader=yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise self.unreadable("YAML", line, str(error.problem)) from error
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise self.unreadable("YAML", line, error.reason) from error
        if isinstance(root, yaml.SequenceNode):
            return root
        if root is None or root.start_mark.index == root.end_mark.index:
            return None
        raise self.unreadable("as a patch file", root.start_mark.line + 1, "expected a list")

    def _block(self, rows: yaml.SequenceNode | None, note: str = "") -> str:
        if rows and rows.flow_style:
            entries = ("{" + ", ".join(fields) + "}" for fields in self._entries())
            row, indent = "{insert: [" + ", ".join(entries) + "]},", 2
        else:
            entries = ("\n    - " + "\n      ".join(fields) for fields in self._entries())
            row = "- insert:" + "".join(entries)
            indent = rows.start_mark.column if rows else 0
        return textwrap.indent(f"{_BEGIN}{note}\n{row}\n{_END}", " " * indent)

    def _entries(self) -> Iterator[tuple[str, ...]]:
        url = self.module.as_uri()
        # A missing module would keep DSH from starting, as after the MemoraX home is deleted.
        is_gone = f"!process.getBuiltinModule('node:fs').existsSync(new URL('{url}'))"
        disabled = f"disabled: !!js {json.dumps(is_gone)}"
        yield f"id: {_ID}", f"name: {json.dumps(url)}", disabled
        command, *args = self.mcp_argv
        server = {"serverName": _ID, "transport": "stdio", "command": command, "args": args}
        yield f"id: {_MCP_ID}", f'name: "{_MCP_CLIENT}"', disabled, f"config: {json.dumps(server)}"

    def _find(self, text: str) -> re.Match[str] | None:
        found = _BLOCK.search(text)
        if not found and (half := _MARKER.search(text)):
            line = text.count("\n", 0, half.start()) + 1
            raise self.unreadable("around our row", line, "this marker has no partner")
        return found

    def _check(self, changed: str) -> None:
        try:
            rows = self.rows(changed)
        except sdk.Unreadable as error:
            raise sdk.Unreadable(
                f"MemoraX cannot add a row to the list in {self.path}. It was not changed.",
                "remove any tag or anchor before the list, then run the command again.",
            ) from error
        inserted = [entry for row in _items(rows) for entry in _items(_field(row, "insert"))]
        ids = [_scalar(entry, "id") for entry in inserted]
        servers = [_scalar(_field(entry, "config"), "serverName") for entry in inserted]
        # DSH fails to load a second entry with the same id, or with the same server name.
        for name, taken in ((_ID, ids), (_MCP_ID, ids), (_ID, servers)):
            if taken.count(name) > 1:
                raise sdk.Unreadable(
                    f'{self.path} inserts "{name}" outside the markers of MemoraX. '
                    "It was not changed.",
                    "delete that row, then run the command again.",
                )


def findings(path: Path) -> Iterator[sdk.Finding]:
    file = PluginRow(path, module=Path(), mcp_argv=())  # only read
    try:
        rows = file.rows(file.read())
    except sdk.Unreadable as error:
        yield sdk.Finding(problem=str(error), hint=error.hint)
        return
    switches = [
        row for row in _items(rows) if _scalar(row, "id") == _ID and _field(row, "disabled")
    ]
    if switches and _scalar(switches[-1], "disabled").lower() == "true":
        yield sdk.Finding(
            problem=f"{path} switches MemoraX off, so nothing is captured or recalled.",
            hint=f"delete the row on line {switches[-1].start_mark.line + 1} of that file.",
        )


def _items(node: yaml.Node | None) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _field(node: yaml.Node | None, name: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return next((value for key, value in pairs if key.value == name), None)


def _scalar(node: yaml.Node | None, name: str) -> str:
    value = _field(node, name)
    return value.value if isinstance(value, yaml.ScalarNode) else ""
