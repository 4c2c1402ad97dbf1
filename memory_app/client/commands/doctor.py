"""`memory doctor`: each link from this repository to the server and back, in order."""

import json
import subprocess
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from memory_app.client import home, server
from memory_app.client.agents import Agent
from memory_app.client.commands.mcp import AWAY_KEY
from memory_app.client.errors import ClientError
from memory_app.client.hooks.delivery import DEADLINES
from memory_app.client.install import agent_settings, installing
from memory_app.client.projects import connected, current_repository, find_project
from memory_app.client.sessions import privacy, state
from memory_app.client.sessions.uploads import upload_waiting
from memory_app.client.settings import Connection, settings_file
from memory_app.common.plurals import count
from memory_app.common.repository import Repository

_RECONNECT = "Run `memory connect`."
_HANDSHAKE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "memory-doctor", "version": "1"},
    },
}


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> int:
    if not _report("Repository", _repository):
        return 1
    repository = current_repository()
    connection = connected(repository)
    results = [_report("Token file", _token_file), _report("Folder", _folder)]
    results.append(_report("Client", _client))
    results.append(_report("Server", partial(_server, connection, repository)))
    if results[-1]:
        results.append(_report("Memory", partial(_memory, connection, repository)))
        results.append(_report("Uploads", _uploads))
        results.append(_report("MCP", _mcp))
    agents = installing.present_agents()
    results += [_report(agent.title, partial(_agent, agent)) for agent in agents]
    if not agents:
        print("No coding agent was found. Install one and run `memory connect` again.")
    _report_privacy(repository, agents)
    if home.log_file().exists():
        print(f"\nThe latest problems that hooks met ({home.log_file()}):")
        print(*home.log_file().read_text("utf-8").splitlines()[-3:], sep="\n")
    return 0 if all(results) else 1


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"ok    {name}: {check()}")
    except (ClientError, OSError, subprocess.TimeoutExpired) as error:
        print(f"FAIL  {name}: {error}")
        return False
    return True


def _report_privacy(repository: Repository, agents: list[Agent]) -> None:
    for agent in agents:
        if agent.privacy_limit:
            print(f"note  {agent.title}: {agent.privacy_limit}. Type <private-session> instead.")
    for latest in state.in_checkout(repository)[-1:]:
        if privacy.is_private(latest["id"], latest["transcript"]):
            print(f"note  The latest session here, {latest['id']}, is private.")


def _repository() -> str:
    repository = current_repository()
    return f"{repository.key} is connected to {connected(repository).project}."


def _token_file() -> str:
    if settings_file().stat().st_mode & 0o077:
        raise ClientError(f"Others can read it. Run `chmod 600 {settings_file()}`.")
    return "only you can read it."


def _folder() -> str:
    for folder in (home.folder(), *filter(Path.is_dir, home.folder().iterdir())):
        try:
            with TemporaryFile(dir=folder, buffering=0) as probe:
                probe.write(b"probe")
        except OSError as error:
            raise ClientError(
                f"{folder} cannot be written ({error.strerror}), so no session is uploaded. If it "
                f"is read-only, run `chmod -R u+w {home.folder()}`, then `memory backfill`."
            ) from None
    return f"hooks can write to {home.folder()}."


def _client() -> str:
    if _run_client("--help").returncode:
        raise ClientError(f"{agent_settings.zipapp_path()} is missing or damaged. {_RECONNECT}")
    return f"{agent_settings.zipapp_path()} runs."


def _server(connection: Connection, repository: Repository) -> str:
    me = server.me(connection, seconds=10)
    role = find_project(me, repository, connection.project)["role"]
    limit = " A viewer's sessions are not accepted; a lead can change that." * (role == "viewer")
    return f"{connection.url} knows you as {me['user']}, a {role}.{limit}"


def _memory(connection: Connection, repository: Repository) -> str:
    started = time.monotonic()
    answer = server.get(connection, "memory", {"format": "json", "branch": repository.branch})
    seconds = time.monotonic() - started
    if seconds > DEADLINES["start"]:
        raise ClientError(
            f"It took {seconds:.1f} s, and hooks wait {DEADLINES['start']} s before they fall "
            "back on the cache. Check your network and the server's load."
        )
    return f"{count(len(answer.get('notes', ())), 'note')} in {seconds * 1000:.0f} ms."


def _uploads() -> str:
    if problems := upload_waiting():
        raise ClientError(
            "\n      ".join(["These will be tried again after each turn:", *problems])
        )
    return "none is waiting."


def _mcp() -> str:
    try:
        answer = json.loads(_run_client("mcp", text=json.dumps(_HANDSHAKE)).stdout)
    except ValueError:
        raise ClientError(f"`memory mcp` does not start. {_RECONNECT}") from None
    away = answer.get("result", {}).get("_meta", {}).get(AWAY_KEY)
    if problem := away or answer.get("error", {}).get("message"):
        raise ClientError(f"{problem} Check that any proxy passes /mcp on.")
    return "the server answers."


def _agent(agent: Agent) -> str:
    if changes := installing.plan_install(agent):
        raise ClientError(f"Our entries in {changes[0].path} are missing or stale. {_RECONNECT}")
    if home.load(agent.hooks_path).get("disableAllHooks"):
        raise ClientError(f"No hook runs until you remove disableAllHooks from {agent.hooks_path}.")
    if any(home.load(file).get("agent") == agent.name for file in home.files("sessions")):
        return "set up, and its hooks have run."
    return f"set up, but no hook has run yet. Start a session. Trust step: {agent.trust_step}."


def _run_client(*arguments: str, text: str = "") -> subprocess.CompletedProcess[str]:
    command = agent_settings.client_command(*arguments)
    return subprocess.run(command, input=text, capture_output=True, text=True, timeout=20)
