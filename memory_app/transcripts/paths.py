"""Make the paths in a transcript relative to its repository, whichever system wrote them."""

import posixpath
import re
from functools import lru_cache
from pathlib import Path

_ABSOLUTE = re.compile(r"/|~/|[A-Za-z]:/")
_WORKTREE = re.compile(r"\.(?:claude/)?worktrees/[^/]+/")


@lru_cache(maxsize=256)
def repository_path(path: str, *, cwd: str, root: str) -> str:
    """`path` relative to `root`; "" if it lies outside; as it is when the root is unknown."""
    path, cwd, root = (part.strip().replace("\\", "/") for part in (path, cwd, root))
    if not _ABSOLUTE.match(path):
        path = posixpath.join(cwd, path)
    path = posixpath.normpath(path)
    if root and _ABSOLUTE.match(path):
        prefix = root.rstrip("/") + "/"
        if path[: len(prefix)].lower() != prefix.lower():
            return ""
        path = path[len(prefix) :]
    if worktree := _WORKTREE.match(path):
        path = path[worktree.end() :]
    return "" if path == "." or path.startswith("../") else path


def checkout_containing(folder: str) -> str:
    """The root of the checkout on this machine that holds `folder`, or ""."""
    try:
        if Path(folder).is_absolute() and Path(folder).is_dir():
            for candidate in (Path(folder), *Path(folder).parents):
                if (candidate / ".git").exists():
                    return str(candidate)
    except OSError:
        pass  # a folder that we may not look into is as good as absent
    return ""
