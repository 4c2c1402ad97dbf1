"""What only the git program can tell."""

import os
import subprocess
import time

from memory_app.client.repository import Repository, remote_or_none

_MOST_PATHS = 20
_LONGEST_PATH = 150  # bytes; the paths travel in a URL


def remotes(repository: Repository) -> list[str]:
    """Every normalised remote, the main one first, with `insteadOf` shorthands spelled out."""
    listing = _ask(repository, 10, ["remote", "-v"])
    lines = sorted(listing.splitlines(), key=lambda line: not line.startswith("origin\t"))
    urls = (line.partition("\t")[2].rpartition(" (")[0] for line in lines)
    return list(dict.fromkeys(filter(None, map(remote_or_none, urls))))


def changed_paths(repository: Repository, seconds: float) -> list[str]:
    """Uncommitted files, or else those of a commit from the last two days."""
    deadline = time.monotonic() + seconds
    status = _ask(
        repository, seconds, ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules"]
    )
    paths = [entry[3:] for entry in status.split("\0") if entry]
    if not paths and (left := deadline - time.monotonic()) > 0:
        last_commit = ["log", "-1", "--since=2.days", "--format=", "--name-only", "-z"]
        log = _ask(repository, left, [*last_commit, "--no-renames", "--no-show-signature"])
        paths = [entry for entry in log.split("\0") if entry]
    return [path for path in paths if len(os.fsencode(path)) <= _LONGEST_PATH][:_MOST_PATHS]


def _ask(repository: Repository, seconds: float, arguments: list[str]) -> str:
    """What git prints, or nothing if it is missing or slow."""
    command = ["git", "--no-optional-locks", "-C", str(repository.root), *arguments]
    try:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as git:
            try:
                return os.fsdecode(git.communicate(timeout=seconds)[0])
            finally:
                git.kill()
    except (OSError, subprocess.TimeoutExpired):
        return ""
