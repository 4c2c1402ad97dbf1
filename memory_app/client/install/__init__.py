"""Putting our hooks and MCP server into an agent's settings, and taking them out."""
