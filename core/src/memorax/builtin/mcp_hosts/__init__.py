"""Editors and apps without hooks, which get the MCP server alone."""
