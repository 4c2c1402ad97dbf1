"""Whether the folder in which a session ran is this repository, even if the folder is gone."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from memory_app.client.checking.history import Git
from memory_app.common.remotes import canonical_remote
from memory_app.common.repository import Repository, find_repository, remote_or_none

Verdict = Literal["here", "elsewhere", "unsure"]

_IN_MANY_REPOSITORIES = {"main", "master", "trunk", "develop", "dev", "HEAD"}


class Folders:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.git = Git(repository.root)

    @cached_property
    def worktrees(self) -> list[Path]:
        """The main checkout first. Git still lists one whose folder was simply deleted."""
        lines = self.git("worktree", "list", "--porcelain", fine=(0, 128)).split("\n")
        listed = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
        return list(dict.fromkeys([*map(Path, listed), self.repository.root]))

    def judge(self, folder: str, *, remote: str = "", branch: str = "") -> Verdict:
        if known := remote_or_none(remote):
            return (
                "here"
                if canonical_remote(known) == canonical_remote(self.repository.key)
                else "elsewhere"
            )
        if not Path(folder).is_absolute():
            return "elsewhere"
        path = Path(os.path.realpath(folder))
        found = find_repository(path)
        if found and found.key == self.repository.key:
            return "here"
        return "elsewhere" if os.path.lexists(path) else self._judge_removed(path, branch)

    def _judge_removed(self, folder: Path, branch: str) -> Verdict:
        """Git forgets a removed worktree, so its name and its branch are all there is to go on."""
        main = self.worktrees[0]
        holders = [main.with_name(f"{main.name}{mark}worktrees") for mark in ".-_"]
        if any(map(folder.is_relative_to, [*self.worktrees, *holders])):
            return "here"
        # As in shop-coupons, or worktrees/shop/coupons. Another repository may be called so too.
        is_named = re.search(rf"/{re.escape(main.name)}(?:[-_./]|$)", folder.as_posix())
        if is_named and branch in self._own_branches:
            return "here"
        return "unsure" if is_named or branch in self._own_branches else "elsewhere"

    @cached_property
    def _own_branches(self) -> set[str]:
        refs = self.git("for-each-ref", "--format=%(refname)", fine=(0, 128))
        names = re.findall(r"^refs/(?:heads|remotes/[^/\n]+)/(.+)", refs, re.MULTILINE)
        return set(names) - _IN_MANY_REPOSITORIES
