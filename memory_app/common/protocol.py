"""Names and sizes on which the laptop and the server must agree."""

SERVER_NAME = "team-memory"  # of our MCP server, in the agents' settings
READING_TOOLS = ("memory_context", "memory_search", "memory_fetch")  # those that answer with notes
HOOKED_AGENTS = ("claude-code", "codex", "gemini", "copilot", "cursor")
WITHOUT_PROMPT_HOOK = ("cursor",)
ASKED_FOR = 8400  # bytes that a hook asks for, which leaves room for notices and a cache's label

# Hooks add this at session start. Some agents hide a tool's description until it is looked up.
# A line that starts with "> " is stripped from transcripts along with the memory file above it.
INVITATION = (
    "> Call memory_propose, unasked and in the same turn, when the user corrects you in a way that "
    "holds beyond this task, states or settles how things are done here, or says to remember "
    "something; and when you have found the cause of a failure that others will meet. Quote the "
    "user's exact words. Most turns need no call: leave out the task itself, one-off instructions, "
    "questions, what-ifs and pasted or dictated text."
)


def with_invitation(memory_file: str) -> str:
    """It ends the file's header, which is never cut. The server cannot know who is private."""
    header, gap, notes = memory_file.strip().partition("\n\n")
    return f"{header}\n{INVITATION}{gap}{notes}"
