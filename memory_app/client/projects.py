"""Finding the project that a repository belongs to."""

from pathlib import Path

from memory_app.client import server
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.hooks import changed_paths
from memory_app.client.settings import Connection, load_settings
from memory_app.common.remotes import canonical_remote
from memory_app.common.repository import Repository, find_repository

NOT_CONNECTED = "This repository is not connected. Run `memory connect` in it."


def connected(repository: Repository) -> Connection:
    """For commands that upload sessions, which only a connected repository may do."""
    connection = load_settings().connection(repository.key)
    if connection is None:
        raise ClientError(NOT_CONNECTED)
    return connection


def connection_for(repository: Repository) -> Connection:
    """For the other commands, which in CI have only MEMORY_URL and MEMORY_TOKEN to go on."""
    settings = load_settings()
    if connection := settings.connection(repository.key):
        return connection
    url = settings.url_for(repository.key)
    if not (url and settings.token_for(url)):
        raise ClientError(NOT_CONNECTED)
    connection = Connection(url, settings.token_for(url))
    return connection._replace(project=find_project(server.me(connection), repository)["slug"])


def find_project(me: Json, repository: Repository, slug: str = "") -> Json:
    projects: list[Json] = me.get("projects", [])
    yours = ", ".join(project["slug"] for project in projects) or "none"
    if slug:
        for project in projects:
            if project["slug"] == slug:
                return project
        raise ClientError(f"You are in no project called {slug}. Your projects: {yours}.")
    remotes = changed_paths.remotes(repository)
    for remote in remotes:
        exact = [project for project in projects if remote in project["remotes"]]
        alike = [
            p for p in projects if canonical_remote(remote) in map(canonical_remote, p["remotes"])
        ]
        if exact or alike:
            return (exact or alike)[0]
    cause = (
        f"None of your projects has the remote {' or '.join(remotes)}. Ask a lead to add it, or"
        if remotes
        else "This repository has no git remote. Add one, or"
    )
    raise ClientError(f"{cause} run `memory connect --project SLUG`. Your projects: {yours}.")


def current_repository() -> Repository:
    repository = find_repository(Path.cwd())
    if repository is None:
        raise ClientError(f"{Path.cwd()} is not in a git repository. Run this inside one.")
    return repository
