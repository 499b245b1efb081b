"""Our MCP server's table in config.toml, and the session behind a call to it.

The table is found by its name, not between comments: `codex mcp add` puts the next server
right behind ours, inside any such pair.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import attrs
import tomlkit

from memorax import sdk
from memorax_codex.config import parse_toml

_SERVERS = "mcp_servers"
_NAME = "memorax"
_INLINE_OPENING = re.compile(rf"""{_SERVERS}["']?[ \t]*=[ \t]*\{{""")
_HEADER = rf"""[ \t]*\[ *["']?{_SERVERS}["']? *\. *["']?{_NAME}["']? *[.\]].*"""
_COMMENT_OR_BLANK = r"[ \t]*(?:#.*)?\n"
_TABLE = rf"{_HEADER}(?:\n(?:{_COMMENT_OR_BLANK})*[ \t]*[^\s\[#].*)*"
_MEMBER = rf" ?{_NAME}[ \t]*=[ \t]*\{{[^{{}}]*\}}"

_Server = dict[str, object]


@attrs.frozen
class _Settings:
    mcp_servers: dict[str, _Server] = attrs.field(factory=dict)


@attrs.frozen
class _Meta:
    session: str | None = attrs.field(default=None, alias="sessionId")
    thread: str | None = attrs.field(default=None, alias="threadId")


def session_of(call: sdk.ToolCall) -> str | None:
    # A subagent has a thread of its own, but hooks know it by its parent's session.
    meta = sdk.structure(dict(call.meta), _Meta)
    return meta.session or meta.thread or None


@attrs.frozen
class McpServer(sdk.Edit):
    """Ours if the marker occurs in it. Settings that the user or Codex added to it are kept."""

    argv: tuple[str, ...]
    marker: str

    def describe(self) -> str:
        return f"add {_SERVERS}.{_NAME}"

    def added(self, text: str) -> str:
        old, _ = self._split(text)
        fields: _Server = {"command": self.argv[0], "args": list(self.argv[1:])}
        if old is None:
            return self._first_giving(fields, text, _with_server(text, fields))
        if not self._is_ours(old):
            raise sdk.Unreadable(
                f"{_SERVERS}.{_NAME} in {self.path} was not written by MemoraX. "
                "It was not changed.",
                "rename or remove that server, then run the command again.",
            )
        return self._first_giving(old | fields, text, _with_fields(text, fields))

    def removed(self, text: str) -> str:
        old, _ = self._split(text)
        return self._first_giving(None, text, _without_server(text)) if self._is_ours(old) else text

    def _is_ours(self, server: _Server | None) -> bool:
        return self.marker in json.dumps(server, default=str)

    def _split(self, text: str) -> tuple[_Server | None, str]:
        """Give our server, and all other settings in a form that can be compared."""
        document, settings = parse_toml(self.path, text, _Settings)
        servers = dict(settings.mcp_servers)
        ours = servers.pop(_NAME, None)
        return ours, json.dumps(document | {_SERVERS: servers}, sort_keys=True, default=str)

    def _first_giving(self, server: _Server | None, before: str, texts: Iterable[str]) -> str:
        _, others = self._split(before)
        for text in texts:
            with suppress(sdk.Unreadable):
                if self._split(text) == (server, others):
                    return text
        raise sdk.Unreadable(
            f"{self.path} spells {_SERVERS} in a way that MemoraX cannot edit safely. "
            "It was not changed.",
            f"give each server a table of its own, [{_SERVERS}.NAME], then run the command again.",
        )


def _with_server(text: str, fields: _Server) -> Iterator[str]:
    pairs = tomlkit.dumps(fields).removesuffix("\n").split("\n")
    table = "\n".join([f"[{_SERVERS}.{_NAME}]", *pairs])
    # Going in before the final line end keeps a missing one missing.
    body = text.removesuffix("\n")
    yield f"{body}\n\n{table}{text[len(body) :]}" if text else f"{table}\n"
    # No header can extend an inline table.
    for opening in _INLINE_OPENING.finditer(text):
        before, after = text[: opening.end()], text[opening.end() :]
        comma = "" if after.lstrip().startswith("}") else ","
        yield f"{before} {_NAME} = {{ {', '.join(pairs)} }}{comma}{after}"


def _with_fields(text: str, fields: _Server) -> Iterator[str]:
    yield text
    document = tomlkit.parse(text)
    document[_SERVERS][_NAME].update(fields)
    yield document.as_string()


def _without_server(text: str) -> Iterator[str]:
    def comments(table: re.Match[str]) -> str:
        return "".join(re.findall(r"\n[ \t]*#.*", table[0]))

    rest = re.sub(rf"\n{{1,2}}{_TABLE}", comments, text)
    if first := re.match(_TABLE, rest):
        rest = (comments(first) + rest[first.end() :]).lstrip("\n")
    yield rest
    for pattern in (f"{_MEMBER},", f",{_MEMBER}", _MEMBER):
        yield re.sub(pattern, "", text)
