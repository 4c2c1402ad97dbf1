"""`memory connect`."""

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass
from pathlib import Path
from urllib.parse import urlsplit

from memory_app.client import home, server
from memory_app.client.agents import AGENTS, Agent
from memory_app.client.checking.history import Git
from memory_app.client.commands.mcp import save_tool_list
from memory_app.client.errors import ClientError, ServerRefused
from memory_app.client.home import Json
from memory_app.client.importing import default_branch, offer
from memory_app.client.install import agent_settings, installing
from memory_app.client.install.bundle import build_zipapp
from memory_app.client.install.committed import write_for_cloud_agents
from memory_app.client.projects import current_repository, find_project
from memory_app.client.settings import (
    Connection,
    Settings,
    clean_token,
    clean_url,
    load_settings,
    save_settings,
    settings_file,
)
from memory_app.client.terminal import ask
from memory_app.common.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", help="the server; default: MEMORY_URL, or the last used")
    parser.add_argument("--project", metavar="SLUG", help="when the git remote does not find it")
    parser.add_argument(
        "--agent", action="append", choices=AGENTS, help="repeatable; default: all that are present"
    )
    parser.add_argument(
        "--repository",
        action="store_true",
        help="instead of setting up this machine, write the files to commit for cloud agents",
    )
    parser.add_argument("--dry-run", action="store_true", help="only say what would change")
    parser.add_argument(
        "--import",
        dest="offer",
        action="store_true",
        help="offer again to bring in rule files, earlier sessions and the agents' own memories",
    )
    parser.add_argument("-y", "--yes", action="store_true", help="bring those in without asking")


def run(arguments: Namespace) -> int:
    repository = current_repository()
    settings = load_settings()
    url = arguments.url or settings.url_for(repository.key)
    url = clean_url(url or ask("Server address: ", "Run `memory connect URL`, or set MEMORY_URL."))
    is_piped = not settings.token_for(url)  # the token comes from standard input, as answers can
    connection, me = _sign_in(settings, url)
    saved = settings.repositories.get(repository.key, {})
    still_mine = saved.get("url") == url and any(
        project["slug"] == saved["project"] for project in me.get("projects", [])
    )
    slug = arguments.project or (saved["project"] if still_mine else "")
    project = find_project(me, repository, slug)
    if arguments.repository:
        write_for_cloud_agents(repository.root, url, project["slug"], dry_run=arguments.dry_run)
        return 0

    if arguments.dry_run:
        print(f"Would connect {repository.key} to {project['slug']} at {url}.")
        print(f"Would write {settings_file()} and {agent_settings.zipapp_path()}.")
    else:
        settings.tokens.pop(url, None)
        settings.tokens[url] = connection.token
        settings.repositories[repository.key] = {"url": url, "project": project["slug"]}
        save_settings(settings)
        _install_client()
        save_tool_list(repository)
        print(f"Connected {repository.key} to {project['slug']} at {url}, as {me['user']}.")
    if url.startswith("http:") and urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        print("This address is not https, so your token and sessions travel unencrypted.")

    agents = [AGENTS[name] for name in arguments.agent or []] or installing.present_agents()
    if not agents:
        print("No coding agent was found. Install one and run `memory connect` again.")
    done = [_install_agent(agent, arguments.dry_run) for agent in agents]
    if done and all(done) and not arguments.dry_run:
        print("New sessions now get the team's memory.")

    connection = connection._replace(project=project["slug"])
    is_scripted = bool(os.environ.get("MEMORY_URL") and os.environ.get("MEMORY_TOKEN"))
    can_answer = not is_scripted and (is_piped or sys.stdin.isatty())
    arguments.offer |= arguments.yes or (can_answer and not still_mine)
    if project["role"] != "viewer":
        done += _bring_in(arguments, connection, project, repository, may_ask=not is_scripted)
    return 0 if all(done) else 1


def _bring_in(
    arguments: Namespace,
    connection: Connection,
    project: Json,
    repository: Repository,
    *,
    may_ask: bool,
) -> list[bool]:
    """Whether each step that was taken succeeded."""
    if not arguments.dry_run:
        default_branch.report(connection, project, Git(repository.root))
    steps = offer.show_steps(connection, project, repository) if arguments.offer else []
    if arguments.dry_run or (arguments.offer and not steps):
        return []
    chosen = steps if arguments.yes else offer.choose(steps) if steps and may_ask else []
    if not chosen:
        print(
            "To bring in rule files, earlier sessions and your agents' own memories, run "
            f"`memory connect {'--import' if may_ask else '--yes'}`."
        )
    return [step.take() == 0 for step in chosen]


def _sign_in(settings: Settings, url: str) -> tuple[Connection, Json]:
    if token := settings.token_for(url):
        try:
            return Connection(url, token), server.me(Connection(url, token))
        except ServerRefused as error:
            if error.status != 401 or token != settings.tokens.get(url) or not sys.stdin.isatty():
                raise
            print("The saved token was refused.")
    question = f"Token (from the Connect page of {url}): "
    typed = ask(
        question, "Set MEMORY_TOKEN to your token.", getpass if sys.stdin.isatty() else input
    )
    connection = Connection(url, clean_token(typed))
    return connection, server.me(connection)


def _install_client() -> None:
    """Hooks run a copy of their own, which outlives the download or the virtual environment."""
    zipapp = agent_settings.zipapp_path()
    home.save_bytes(zipapp, build_zipapp(agent_settings.interpreter()), mode=0o700)
    is_download = Path(__file__).parents[3].is_file()
    if is_download and not shutil.which("memory") and (link := installing.install_link()):
        hint = "" if shutil.which("memory") else f" Add {link.parent} to your PATH."
        print(f"Installed the `memory` command as {link}.{hint}")


def _install_agent(agent: Agent, dry_run: bool) -> bool:
    try:
        changes = installing.plan_install(agent)
        for change in [] if dry_run else changes:
            installing.install(change)
    except (ClientError, OSError) as error:
        print(f"{agent.title}: {error} Mend it and run `memory connect` again.", file=sys.stderr)
        return False
    if not changes:
        print(f"{agent.title}: already set up.")
        return True
    paths = " and ".join(str(change.path) for change in changes)
    print(f"{agent.title}: {'would add' if dry_run else 'added'} hooks and MCP in {paths}.")
    print(f"  Trust step: {agent.trust_step}.")
    if agent.asks_about_tools:
        print("  It asks for permission to use team-memory's tools: allow them for good.")
    else:
        print("  It uses team-memory's tools with no permission prompt. They read and propose.")
    return True
