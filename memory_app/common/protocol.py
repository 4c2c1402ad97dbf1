"""Names and sizes on which the laptop and the server must agree."""

SERVER_NAME = "team-memory"  # of our MCP server, in the agents' settings
HOOKED_AGENTS = ("claude-code", "codex", "gemini", "copilot", "cursor")
WITHOUT_PROMPT_HOOK = ("cursor",)
ASKED_FOR = 8400  # bytes that a hook asks for, which leaves room for notices and a cache's label
