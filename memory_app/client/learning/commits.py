"""`memory learn history`: commit messages. A model judges which give a reason that lasts."""

import re
from argparse import Namespace
from typing import NamedTuple

from memory_app.client.checking.history import Git
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.learning.sources import post, source
from memory_app.common.repository import Repository

_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")  # as `git revert` writes it
# A commit starts with a slash, which no path does.
_FORMAT = "--format=%x00/%H%x00%aN%x00%aI%x00%(trailers:only)%x00%B"


class Commit(NamedTuple):
    hash: str
    author: str
    at: str
    message: str
    paths: list[str]


def commit_messages(repository: Repository, branch: str, arguments: Namespace) -> list[Json]:
    """Those of the default branch, oldest first, so that a later one can amend an earlier."""
    git = Git(repository.root)
    tip = git.commit(f"refs/remotes/origin/{branch}") or git.commit(branch) or git.commit("HEAD")
    if not tip:
        raise ClientError("This repository has no commit yet.")
    if git.is_shallow:
        print("This clone is shallow, so only part of its history can be read.")
    since = [f"--since={arguments.since}T00:00:00Z"] if arguments.since else []
    options = ["--no-merges", "--no-renames", "--name-only", "-z", "--encoding=UTF-8", _FORMAT]
    commits = _not_reverted(_parsed(git("log", f"-{arguments.limit}", *since, *options, tip, "--")))
    ignored = {name.lower() for name in arguments.ignore}
    return [
        _source(repository, commit)
        for commit in reversed(commits)
        if commit.message
        and not commit.author.endswith("[bot]")
        and commit.author.lower() not in ignored
    ]


def _parsed(log: str) -> list[Commit]:
    commits = []
    for record in re.split(r"\0/(?=[0-9a-f]{40,64}\0)", log)[1:]:
        name, author, at, trailers, message, *paths = record.split("\0")
        text = message.strip().removesuffix(trailers.strip()).strip()
        commits.append(Commit(name, author, at, text, [p.strip("\n") for p in paths if p.strip()]))
    return commits


def _not_reverted(newest_first: list[Commit]) -> list[Commit]:
    """A commit that was reverted no longer speaks for the project. Its revert does."""
    reverted: tuple[str, ...] = ()
    standing = []
    for commit in newest_first:
        if not commit.hash.startswith(reverted):
            standing.append(commit)
            reverted += tuple(_REVERTS.findall(commit.message))
    return standing


def _source(repository: Repository, commit: Commit) -> Json:
    link = f"https://{repository.key}/commit/{commit.hash}"  # on GitHub, GitLab and Gitea alike
    if repository.key.startswith("/"):  # it has no remote
        link = f"commit {commit.hash}"
    message = post(commit.hash, commit.author, commit.message, commit.at, link)
    return source(f"Commit {commit.hash[:10]}", [message], paths=commit.paths[:3])
