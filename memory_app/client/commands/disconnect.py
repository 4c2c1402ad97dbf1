"""`memory disconnect`."""

import shutil
import sys
from argparse import ArgumentParser, Namespace

from memory_app.client import home
from memory_app.client.agents import AGENTS, Agent
from memory_app.client.errors import ClientError
from memory_app.client.guarding.saved import forget_guards
from memory_app.client.hooks import cache
from memory_app.client.install import agent_settings, installing
from memory_app.client.projects import current_repository
from memory_app.client.settings import Connection, Settings, load_settings, save_settings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="disconnect every repository")
    parser.add_argument("--dry-run", action="store_true", help="only say what would change")


def run(arguments: Namespace) -> int:
    settings = load_settings()
    keys = list(settings.repositories) if arguments.all else [current_repository().key]
    for key in keys:
        if saved := settings.repositories.pop(key, None):
            print(f"{'Would disconnect' if arguments.dry_run else 'Disconnected'} {key}.")
            if not arguments.dry_run:
                _forget(settings, saved)
        else:
            print(f"{key} is not connected.")
    if settings.repositories:
        print(f"The hooks stay, for {', '.join(settings.repositories)}. --all removes them.")
        return 0
    done = [_remove_agent(agent, arguments.dry_run) for agent in AGENTS.values()]
    if all(done) and not arguments.dry_run:
        _remove_client()
    return 0 if all(done) else 1


def _forget(settings: Settings, saved: dict[str, str]) -> None:
    connection = Connection(saved["url"], "", saved["project"])
    cache.forget(connection)
    forget_guards(connection)
    if all(other["url"] != saved["url"] for other in settings.repositories.values()):
        settings.tokens.pop(saved["url"], None)
    save_settings(settings)


def _remove_agent(agent: Agent, dry_run: bool) -> bool:
    try:
        for change in installing.plan_removal(agent):
            if not dry_run:
                installing.remove(change)
            verb = "would remove" if dry_run else "removed"
            print(f"{agent.title}: {verb} our entries from {change.path}.")
    except (ClientError, OSError) as error:
        print(f"{agent.title}: {error} Mend it and run `memory disconnect` again.", file=sys.stderr)
        return False
    return True


def _remove_client() -> None:
    installing.remove_link()
    if not home.folder().exists():
        return
    # A private session must stay out even of a backfill after connecting again.
    for path in home.folder().iterdir():
        if path.is_file():
            path.unlink()
        elif path.name != "private":
            shutil.rmtree(path)
    if not any(home.folder().iterdir()):
        home.folder().rmdir()
    print(f"Removed the token, the cache and {agent_settings.zipapp_path()}.")
