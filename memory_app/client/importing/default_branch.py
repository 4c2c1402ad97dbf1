"""Telling the server which branch is the repository's default."""

from memory_app.client import server
from memory_app.client.checking.history import Git
from memory_app.client.errors import ServerRefused
from memory_app.client.home import Json
from memory_app.client.settings import Connection

_USUAL = ("main", "master", "trunk", "develop")


def detect(git: Git) -> str:
    """The branch that `origin` says, or else the first of the usual ones. "" if there is none."""
    if said := git("symbolic-ref", "-q", "refs/remotes/origin/HEAD", fine=(0, 1)):
        return said.removeprefix("refs/remotes/origin/")
    # Only a clone records that. A repository that began on this machine does not.
    refs = git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin").split()
    usual = (
        name
        for place in ("remotes/origin", "heads")
        for name in _USUAL
        if f"refs/{place}/{name}" in refs
    )
    return next(usual, "")


def report(connection: Connection, project: Json, git: Git) -> None:
    found, known = detect(git), project.get("default_branch")
    if not (found and known) or found == known:
        return
    try:
        server.post(connection, "default-branch", {"name": found})
    except ServerRefused:
        print(
            f"This repository's default branch seems to be {found}, but the project has {known}. "
            "A lead can change that in its settings."
        )
    else:
        print(f"The project's default branch is now {found}.")
