"""The git repository around a folder, and the key by which the laptop knows it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from memory_app.common.checkouts import find_checkout, text_of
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
    checkout = find_checkout(str(folder))
    if checkout is None:
        return None
    return Repository(Path(checkout.root), _key(checkout.shared_git), checkout.branch)


def remote_or_none(url: str) -> str | None:
    try:
        return normalise_remote(url)
    except ValueError:
        return None


def _key(git: str) -> str:
    urls: dict[str, str] = {}
    remote = ""
    for line in text_of(f"{git}/config").splitlines():
        name, _, value = (part.strip() for part in line.partition("="))
        if name.startswith("["):
            remote = name.split('"')[1] if name.lower().startswith('[remote "') else ""
        elif remote and name.lower() == "url":
            urls.setdefault(remote, re.split(r"\s[#;]", value)[0].strip().strip('"'))
    return remote_or_none(urls.get("origin") or next(iter(urls.values()), "")) or git
