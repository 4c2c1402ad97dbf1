"""HTTP and MCP. Tokens read and propose here; nothing here decides."""
