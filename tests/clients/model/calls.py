import attrs


@attrs.frozen
class McpCall:
    """The model's request to run one tool of an MCP server."""

    server: str
    tool: str
    arguments: dict[str, object]

    @property
    def name(self) -> str:
        return f"mcp__{self.server}__{self.tool}"


@attrs.frozen
class NativeCall:
    """The model's request to run one of the client's own tools."""

    name: str
    arguments: dict[str, object]


Call = McpCall | NativeCall
