"""Finding the git checkout around a folder, from its files, because hooks cannot wait for git.

The before-tool hook loads this, so it does without `pathlib`, which is slow to import.
"""

import os


class Checkout:
    def __init__(self, root: str, shared_git: str, branch: str) -> None:
        self.root, self.branch = root, branch
        self.shared_git = shared_git  # the git folder that all its worktrees have in common


def find_checkout(folder: str) -> Checkout | None:
    root, inner = os.path.realpath(folder), ""
    while root != inner:
        git = os.path.join(root, ".git")
        if os.path.isfile(git):  # a worktree or a submodule
            git = os.path.join(root, text_of(git).removeprefix("gitdir:").strip())
        if head := text_of(f"{git}/HEAD"):
            shared = os.path.realpath(os.path.join(git, text_of(f"{git}/commondir")))
            branch = head.partition("ref: refs/heads/")[2]
            # A repository that keeps its refs in a reftable has this placeholder in HEAD.
            return Checkout(root, shared, "" if branch == ".invalid" else branch)
        root, inner = os.path.dirname(root), root
    return None


def text_of(path: str) -> str:
    """A file's text, or nothing if it cannot be read."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().removeprefix("\ufeff").strip()
    except OSError:
        return ""
