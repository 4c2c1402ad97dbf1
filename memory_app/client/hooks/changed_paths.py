"""What only the git program can tell."""

import os
import time
from collections.abc import Callable
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from memory_app.common.repository import Repository, remote_or_none

_MOST_PATHS = 20
_LONGEST_PATH = 150  # bytes; the paths travel in a URL
_STATUS = "status --porcelain -z --no-renames --ignore-submodules"
_LAST_COMMIT = "log -1 --since=2.days --format= --name-only -z --no-renames --no-show-signature"


def remotes(repository: Repository) -> list[str]:
    """Every normalised remote, the main one first, with `insteadOf` shorthands spelled out."""
    listing = _output(_start(repository, "remote -v"), time.monotonic() + 10)
    lines = sorted(listing.splitlines(), key=lambda line: not line.startswith("origin\t"))
    urls = (line.partition("\t")[2].rpartition(" (")[0] for line in lines)
    return list(dict.fromkeys(filter(None, map(remote_or_none, urls))))


def changed_paths(
    repository: Repository, seconds: float, meanwhile: Callable[[], object]
) -> list[str]:
    """Uncommitted files, or else those of a commit from the last two days.

    `meanwhile` is work for this process to do while git does its own.
    """
    status, log = _start(repository, _STATUS), _start(repository, _LAST_COMMIT)
    meanwhile()
    deadline = time.monotonic() + seconds
    uncommitted = [entry[3:] for entry in _output(status, deadline).split("\0") if entry]
    committed = [entry for entry in _output(log, deadline).split("\0") if entry]
    paths = uncommitted or committed
    return [path for path in paths if len(os.fsencode(path)) <= _LONGEST_PATH][:_MOST_PATHS]


def _start(repository: Repository, arguments: str) -> Popen[bytes] | None:
    command = ["git", "--no-optional-locks", "-C", str(repository.root), *arguments.split()]
    try:
        return Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
    except OSError:
        return None


def _output(git: Popen[bytes] | None, deadline: float) -> str:
    """What git prints, or nothing if it is missing or slow."""
    if git is None:
        return ""
    with git:
        try:
            return os.fsdecode(git.communicate(timeout=max(0.01, deadline - time.monotonic()))[0])
        except TimeoutExpired:
            git.kill()
            return ""
