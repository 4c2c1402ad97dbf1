"""Our entries in the agents' user-level settings: how to add them and take them out again.

Each function takes a parsed file and changes it in place.
"""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from memory_app.client import home
from memory_app.client.agents import Agent
from memory_app.client.home import Json
from memory_app.common.protocol import SERVER_NAME

# Given an agent and a moment: the hook's shell command, and the seconds that it may take.
HookCommand = Callable[[Agent, str], tuple[str, int]]

COMMITTED_SCRIPT = "team-memory.sh"
_SECONDS = 5
_CLAUDE_RULE = f"mcp__{SERVER_NAME}"  # every tool of our server, and nothing else
_END_SECONDS = 3  # the most that Codex allows


def zipapp_path() -> Path:
    return home.folder() / "memory.pyz"


def interpreter() -> str:
    """The Python behind any virtual environment, since the environment may be deleted."""
    return str(getattr(sys, "_base_executable", "") or sys.executable)


def client_command(*arguments: str) -> list[str]:
    # -I and -S: nothing in the repository or the environment is imported, and start-up is faster.
    return [interpreter(), "-I", "-S", str(zipapp_path()), *arguments]


def _on_this_machine(agent: Agent, moment: str) -> tuple[str, int]:
    command = shlex.join(client_command("hook", agent.name, moment))
    return command, _END_SECONDS if moment == "end" else _SECONDS


def add_hooks(agent: Agent, settings: Json, command: HookCommand = _on_this_machine) -> None:
    if agent.context_key:
        settings.setdefault("version", 1)
    hooks = _member(settings, "hooks", dict)
    for event in dict.fromkeys(agent.events.values()):
        entries = _member(hooks, event, list)
        ours = [
            _hook_entry(agent, moment, *command(agent, moment))
            for moment, its_event in agent.events.items()
            if its_event == event
        ]
        # Left in place if they are there, because Codex trusts a hook by its position too.
        if any(entry not in entries for entry in ours):
            entries[:] = [*_without_ours(entries), *ours]


def remove_hooks(settings: Json, original: Json) -> None:
    hooks = _member(settings, "hooks", dict)
    for event, entries in list(hooks.items()):
        if isinstance(entries, list) and (others := _without_ours(entries)) != entries:
            hooks[event] = others
            _prune(hooks, event, original.get("hooks") or {})
    _prune(settings, "hooks", original)
    if "version" not in original and settings == {**original, "version": 1}:
        del settings["version"]


def add_permission(agent: Agent, settings: Json) -> None:
    """Claude Code keeps this beside its hooks. A rule of the user's to ask or deny outranks it."""
    if agent.name == "claude-code":
        allowed = _member(_member(settings, "permissions", dict), "allow", list)
        if _CLAUDE_RULE not in allowed:
            allowed.append(_CLAUDE_RULE)


def remove_permission(settings: Json, original: Json) -> None:
    permissions, before = settings.get("permissions"), original.get("permissions") or {}
    allowed = permissions.get("allow") if isinstance(permissions, dict) else None
    is_there = isinstance(allowed, list) and _CLAUDE_RULE in allowed
    if is_there and _CLAUDE_RULE not in before.get("allow", ()):
        settings["permissions"]["allow"].remove(_CLAUDE_RULE)
        _prune(settings["permissions"], "allow", before)
        _prune(settings, "permissions", original)


def mcp_entry(agent: Agent) -> Json:
    # Cursor starts user-level servers outside the workspace.
    folder = ["--folder", "${workspaceFolder}"] if agent.name == "cursor" else []
    command, *arguments = client_command("mcp", *folder)
    extras: dict[str, Json] = {
        "claude-code": {"type": "stdio"},
        "gemini": {"trust": True},  # it then calls our tools without asking
        "copilot": {"type": "local", "tools": ["*"]},
    }
    return {**extras.get(agent.name, {}), "command": command, "args": arguments}


def add_mcp(agent: Agent, settings: Json) -> None:
    servers = _member(settings, "mcpServers", dict)
    servers[SERVER_NAME] = merged_entry(servers.get(SERVER_NAME), mcp_entry(agent))


def merged_entry(present: object, entry: Json) -> Json:
    """Our entry, with any options that the user has added to it."""
    if present is None:
        return entry
    if not isinstance(present, dict) or not is_ours(present):
        raise ValueError(f"it already has an MCP server called {SERVER_NAME} that is not ours")
    return {**entry, **present, "command": entry["command"], "args": entry["args"]}


def remove_mcp(settings: Json, original: Json) -> None:
    servers = _member(settings, "mcpServers", dict)
    if is_ours(servers.get(SERVER_NAME)):
        del servers[SERVER_NAME]
    _prune(settings, "mcpServers", original)


def is_ours(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    run = str([entry.get(key) for key in ("command", "bash", "args")])
    return ".team-memory/memory.pyz" in run or f".claude/{COMMITTED_SCRIPT}" in run


def _hook_entry(agent: Agent, moment: str, command: str, seconds: int) -> Json:
    # Python exits 2 if the zipapp has been deleted, and agents take 2 as "block this prompt".
    command += " || true"
    if agent.name == "copilot":
        return {"type": "command", "bash": command, "timeoutSec": seconds}
    if agent.name == "cursor":
        return {"command": command, "timeout": seconds}
    timeout = seconds * 1000 if agent.name == "gemini" else seconds
    matcher = {"matcher": agent.matchers[moment]} if moment in agent.matchers else {}
    return {**matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _without_ours(entries: list[Any]) -> list[Any]:
    others = []
    for entry in entries:
        inner = entry.get("hooks") if isinstance(entry, dict) else None
        if isinstance(inner, list) and any(map(is_ours, inner)):
            if rest := _without_ours(inner):
                others.append({**entry, "hooks": rest})
        elif not is_ours(entry):
            others.append(entry)
    return others


def _member(parent: Json, key: str, kind: type) -> Any:
    value = parent.setdefault(key, kind())
    if not isinstance(value, kind):
        raise ValueError(f'its "{key}" is not {"a list" if kind is list else "an object"}')
    return value


def _prune(parent: Json, key: str, original: Json) -> None:
    if not parent[key] and key not in original:
        del parent[key]
