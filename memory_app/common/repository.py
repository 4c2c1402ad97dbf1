"""The git repository around a folder, read from its files because hooks cannot wait for git."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from memory_app.common.remotes import normalise_remote


class Repository(NamedTuple):
    root: Path
    key: str  # the normalised main remote; without one, the git folder that worktrees share
    branch: str

    def relative(self, path: Path) -> str | None:
        """The path as notes spell it: "" for the root, and None outside the repository."""
        resolved = Path(os.path.realpath(path))
        if not resolved.is_relative_to(self.root):
            return None
        return "/".join(resolved.relative_to(self.root).parts)


def find_repository(folder: Path) -> Repository | None:
    folder = Path(os.path.realpath(folder))
    for root in (folder, *folder.parents):
        git = root / ".git"
        if os.path.isfile(git):  # a worktree or a submodule
            git = root / _text(git).removeprefix("gitdir:").strip()
        if head := _text(git / "HEAD"):
            shared = (git / _text(git / "commondir")).resolve()
            branch = head.partition("ref: refs/heads/")[2]
            # A repository that keeps its refs in a reftable has this placeholder in HEAD.
            return Repository(root, _key(shared), "" if branch == ".invalid" else branch)
    return None


def remote_or_none(url: str) -> str | None:
    try:
        return normalise_remote(url)
    except ValueError:
        return None


def _key(git: Path) -> str:
    urls: dict[str, str] = {}
    remote = ""
    for line in _text(git / "config").splitlines():
        name, _, value = (part.strip() for part in line.partition("="))
        if name.startswith("["):
            remote = name.split('"')[1] if name.lower().startswith('[remote "') else ""
        elif remote and name.lower() == "url":
            urls.setdefault(remote, re.split(r"\s[#;]", value)[0].strip().strip('"'))
    return remote_or_none(urls.get("origin") or next(iter(urls.values()), "")) or str(git)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return ""
