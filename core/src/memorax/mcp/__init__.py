"""The MCP server, through which agents search and save on purpose. It holds no rules."""
