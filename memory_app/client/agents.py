"""How each coding agent runs hooks, and where it keeps its settings."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memory_app.client.home import Json
from memory_app.common.protocol import READING_TOOLS


class Agent(NamedTuple):
    name: str  # as the transcript readers call it
    title: str
    program: str
    folder_name: str
    hooks_file: str
    mcp_file: str
    events: dict[str, str]  # our moment, and the agent's name for it
    folder_variable: str = ""
    matchers: Mapping[str, str] = {}  # by moment, the tools whose calls it is run for
    delegating_tools: tuple[str, ...] = ()  # those that start a sub-agent, with its task
    discards_start: tuple[str, ...] = ()  # sources of a start whose text never reaches the model
    may_miss_start: bool = False  # it does not wait for the start hook
    context_key: str = ""  # set for agents with a flat hook list and a flat answer
    replays_context: bool = False  # a resumed session still holds what hooks injected
    trust_step: str = ""
    asks_about_tools: bool = False  # no setting of ours can spare the developer that question
    home_variable: str = ""  # names the folder's parent, where `folder_variable` names the folder
    privacy_limit: str = ""  # a way of making a session private that this agent may not pass on

    @property
    def folder(self) -> Path:
        parent = Path(os.environ.get(self.home_variable) or Path.home())
        return Path(os.environ.get(self.folder_variable) or parent / self.folder_name)

    @property
    def shows_messages(self) -> bool:
        """Whether it shows a hook's `systemMessage` to the developer."""
        return not self.context_key

    @property
    def hooks_path(self) -> Path:
        return self.folder / self.hooks_file

    @property
    def mcp_path(self) -> Path:
        # Claude Code keeps this one file beside its folder, unless the folder has been moved.
        if self.name == "claude-code" and not os.environ.get(self.folder_variable):
            return Path.home() / self.mcp_file
        return self.folder / self.mcp_file

    def answer(self, moment: str, text: str, arguments: Json) -> Json:
        """Exactly the agent's own shape: Codex drops an answer that has any other key."""
        if self.context_key:
            return {self.context_key: text}
        event = self.events[moment]
        if moment == "delegate":  # the text goes into the sub-agent's task
            rewritten = {**arguments, "prompt": f"{text}\n\n{arguments.get('prompt', '')}"}
            return {"hookSpecificOutput": {"hookEventName": event, "tool_input": rewritten}}
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}

    def refusal(self, reason: str) -> Json:
        """Its answer that stops a tool call. Nothing is printed for one that may go ahead."""
        if self.name == "gemini":
            return {"decision": "deny", "reason": reason}
        if self.name == "cursor":
            return {"permission": "deny", "agent_message": reason, "user_message": reason}
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        if self.context_key:
            return decision
        return {"hookSpecificOutput": {"hookEventName": self.events["guard"], **decision}}


def _reading_tools(prefix: str) -> str:
    """For a matcher. Each agent puts our MCP server's name before a tool's in its own way."""
    return "|".join(prefix + tool for tool in READING_TOOLS)


_CLAUDE_EVENTS = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "guard": "PreToolUse",
    "touch": "PostToolUse",
    "stop": "Stop",
    "end": "SessionEnd",
}

AGENTS = {
    agent.name: agent
    for agent in (
        Agent(
            name="claude-code",
            title="Claude Code",
            program="claude",
            folder_name=".claude",
            folder_variable="CLAUDE_CONFIG_DIR",
            hooks_file="settings.json",
            mcp_file=".claude.json",
            events={
                **_CLAUDE_EVENTS,
                "failure": "PostToolUseFailure",
                "delegate": "PreToolUse",
                "subagent": "SubagentStart",
            },
            matchers={
                "guard": "Bash|Edit|MultiEdit|Write|NotebookEdit",
                "touch": "Read|Edit|MultiEdit|Write|NotebookEdit|"
                + _reading_tools("mcp__team-memory__"),
                "failure": "Bash",
                "delegate": "Agent|Task",
            },
            delegating_tools=("Agent", "Task"),
            replays_context=True,
            trust_step="accept its question about trusting the folder, if it asks",
        ),
        Agent(
            name="codex",
            title="Codex",
            program="codex",
            folder_name=".codex",
            folder_variable="CODEX_HOME",
            hooks_file="hooks.json",
            mcp_file="config.toml",
            events={**_CLAUDE_EVENTS, "subagent": "SubagentStart"},
            matchers={
                "guard": "apply_patch|Bash",
                "touch": "apply_patch|Bash|" + _reading_tools("mcp__team_memory__"),
            },
            replays_context=True,
            trust_step="type /hooks in Codex and approve ours; until then it skips them silently",
            privacy_limit="MEMORY_PRIVATE reaches only `codex exec`, because a shared daemon "
            "runs the hooks of interactive sessions",
        ),
        Agent(
            name="gemini",
            title="Gemini CLI",
            program="gemini",
            folder_name=".gemini",
            home_variable="GEMINI_CLI_HOME",
            hooks_file="settings.json",
            mcp_file="settings.json",
            # No PreCompress: it fires before every model call, compacting or not.
            events={
                **_CLAUDE_EVENTS,
                "prompt": "BeforeAgent",
                "guard": "BeforeTool",
                "touch": "AfterTool",
                "delegate": "BeforeTool",
                "stop": "AfterAgent",
            },
            matchers={
                "guard": "run_shell_command|write_file|replace",
                "touch": "read_file|write_file|replace|run_shell_command|invoke_agent|"
                + _reading_tools("mcp_team-memory_"),
                "delegate": "invoke_agent",
            },
            delegating_tools=("invoke_agent",),
            discards_start=("clear",),
            trust_step="trust the folder, if it asks",
        ),
        Agent(
            name="copilot",
            title="Copilot CLI",
            program="copilot",
            folder_name=".copilot",
            folder_variable="COPILOT_HOME",
            hooks_file="hooks/team-memory.json",
            mcp_file="mcp-config.json",
            events={
                "start": "sessionStart",
                "prompt": "userPromptSubmitted",
                "guard": "preToolUse",
                "touch": "postToolUse",
                "subagent": "subagentStart",
                "compact": "preCompact",
                "stop": "agentStop",
                "end": "sessionEnd",
            },
            context_key="additionalContext",
            asks_about_tools=True,
            trust_step="trust the folder, if it asks",
        ),
        Agent(
            name="cursor",
            title="Cursor",
            program="cursor-agent",
            folder_name=".cursor",
            hooks_file="hooks.json",
            mcp_file="mcp.json",
            # No prompt hook: Cursor's cannot inject.
            events={
                "start": "sessionStart",
                "guard": "preToolUse",
                "touch": "postToolUse",
                "compact": "preCompact",
                "stop": "stop",
                "end": "sessionEnd",
            },
            context_key="additional_context",
            asks_about_tools=True,
            may_miss_start=True,
            trust_step="hooks run only in a trusted workspace",
            privacy_limit="MEMORY_PRIVATE may not reach an editor that is already running",
        ),
    )
}
