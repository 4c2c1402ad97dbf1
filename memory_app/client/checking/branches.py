"""What became of the branches that notes are scoped to."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from memory_app.client.checking.history import PLAIN_DIFF, Git
from memory_app.client.home import Json

_LATEST_COMMITS = "-1000"  # how far back a squashed commit is looked for


@dataclass(frozen=True)
class Branches:
    git: Git
    trunk: str  # the default branch's commit

    def patch_id(self, name: str) -> str:
        """A hash of all that the branch changes, which its squashed commit will share."""
        return self._patch_id(tip) if (tip := self._tip(name)) else ""

    def fate(self, name: str, last_patch_id: str) -> Json | None:
        """None if this checkout cannot tell."""
        tip = self._tip(name)
        last = tip or self._left_at(name)
        if (last and self._holds(name, last)) or (
            not tip and self._was_merged(name, last_patch_id)
        ):
            return {"name": name, "state": "merged"}
        if tip:
            # With no commit of its own, its tip's date is the trunk's and says nothing of its age.
            at = None if self._is_ancestor(tip) else self.git.committed_at(tip)
            return {"name": name, "state": "open", "committed_at": at}
        return {"name": name, "state": "gone"} if self._sees_every_branch else None

    def _tip(self, name: str) -> str:
        return next((commit for branch, commit in self._tips if branch == name), "")

    def _holds(self, name: str, tip: str) -> bool:
        """Merged, fast-forwarded, rebased or squashed."""
        if self._is_ancestor(tip):
            return tip not in self._main_line or tip in self._made_on(name)
        patch_id = self._patch_id(tip)
        marks = {line[:1] for line in self.git("cherry", self.trunk, tip).split("\n")}
        return bool(patch_id) and (marks == {"-"} or patch_id in self._patch_ids)

    def _was_merged(self, name: str, last_patch_id: str) -> bool:
        branch = re.escape(name)
        naming = rf"^Merged? (?:branch '{branch}'|pull request \S+ from [^/]+/{branch}|in {branch})"
        subjects = self.git("log", "--first-parent", "--format=%s", self.trunk, "--")
        named = re.search(rf"{naming}(?!\S)", subjects, re.MULTILINE)
        return bool(named or (last_patch_id and last_patch_id in self._patch_ids))

    def _is_ancestor(self, commit: str) -> bool:
        return self.git.merge_base(self.trunk, commit) == commit

    def _patch_id(self, tip: str) -> str:
        if not (base := self.git.merge_base(self.trunk, tip)):
            return ""
        return next(iter(self._hashed("diff", base, tip)), "")

    def _hashed(self, command: str, *revisions: str) -> set[str]:
        patches = self.git.raw(command, *PLAIN_DIFF, "--no-renames", *revisions, "--")
        hashes = self.git.raw("patch-id", "--stable", given=patches).decode()
        return {line.split()[0] for line in hashes.splitlines()}

    def _left_at(self, name: str) -> str:
        """Where a deleted branch stood when this checkout last left it."""
        left = f"checkout: moving from {name} to "
        steps = pairwise(self._reflog)
        return next((before for (_, did), (before, _) in steps if did.startswith(left)), "")

    def _made_on(self, name: str) -> set[str]:
        """Tells a branch that was fast-forwarded from one that has no commit yet."""
        made, branch = set(), ""
        for commit, did in reversed(self._reflog):
            if did.startswith("checkout: moving from "):
                branch = did.rpartition(" to ")[2]
            elif did.startswith(f"merge {name}:") or (branch == name and did.startswith("commit")):
                made.add(commit)
        return made

    @cached_property
    def _reflog(self) -> list[tuple[str, str]]:
        rows = self.git("log", "-g", "--format=%H %gs", "HEAD", "--").split("\n")
        return [(row.partition(" ")[0], row.partition(" ")[2]) for row in rows]

    @cached_property
    def _tips(self) -> list[tuple[str, str]]:
        """Local and remote branches, the latest commit first."""
        options = ["--sort=-committerdate", "--format=%(refname) %(objectname)"]
        rows = self.git("for-each-ref", *options, "refs/heads", "refs/remotes")
        return re.findall(r"^refs/(?:heads|remotes/[^/]+)/(\S+) (\w+)$", rows, re.MULTILINE)

    @cached_property
    def _main_line(self) -> set[str]:
        return set(self.git("rev-list", "--first-parent", self.trunk, "--").split())

    @cached_property
    def _patch_ids(self) -> set[str]:
        options = ["-p", "--first-parent", "-m", "--format=commit %H", _LATEST_COMMITS]
        return self._hashed("log", *options, self.trunk)

    @cached_property
    def _sees_every_branch(self) -> bool:
        fetched = self.git("config", "--get-regexp", r"^remote\..*\.fetch$", fine=(0, 1))
        return not self.git.is_shallow and (not fetched or "*" in fetched)
