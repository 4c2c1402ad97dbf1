"""One commit of a repository and the history behind it, as git tells them."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from memory_app.client.errors import ClientError

# These make git's output the same whatever the developer has configured.
_GIT = ["git", "--no-optional-locks", "-c", "core.quotePath=false", "-c", "log.showSignature=false"]
PLAIN_DIFF = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix"]
PLAIN_DIFF += ["-U0", "--inter-hunk-context=0"]
_MAIN_LINE = ["log", "--first-parent", "-m"]
_HUNK_START = re.compile(r"@@ \S+ \+(\d+)")


@dataclass(frozen=True)
class Git:
    root: Path

    def raw(self, *arguments: str, given: bytes = b"", fine: Sequence[int] = (0,)) -> bytes:
        try:
            done = subprocess.run(
                [*_GIT, *arguments], cwd=self.root, input=given, capture_output=True
            )
        except FileNotFoundError:
            raise ClientError("This needs git, which is not installed.") from None
        if done.returncode not in fine:
            raise ClientError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def __call__(self, *arguments: str, given: str = "", fine: Sequence[int] = (0,)) -> str:
        output = self.raw(*arguments, given=given.encode(), fine=fine)
        return output.decode(errors="replace").removesuffix("\n")

    def commit(self, name: str) -> str:
        """Its hash, or "" if there is no such commit."""
        verify = ["rev-parse", "-q", "--verify", "--end-of-options"]
        return self(*verify, f"{name}^{{commit}}", fine=(0, 1, 128))

    def merge_base(self, one: str, other: str) -> str:
        return self("merge-base", one, other, fine=(0, 1))

    def committed_at(self, commit: str) -> str:
        return self("log", "-1", "--format=%cI", commit, "--")

    @cached_property
    def is_shallow(self) -> bool:
        return self("rev-parse", "--is-shallow-repository") == "true"


@dataclass
class Hunk:
    file: str
    line: int  # the number of the first added line
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class History:
    """Only the main line counts: what came and went on a side branch was never there."""

    git: Git
    commit: str
    since: str = ""

    @cached_property
    def entries(self) -> dict[str, tuple[str, str]]:
        """Each file's mode and hash."""
        rows = self.git("ls-tree", "-r", "-z", self.commit).split("\0")
        parts = (row.partition("\t") for row in rows if row)
        return {path: (about.split()[0], about.split()[2]) for about, _, path in parts}

    @cached_property
    def deletions(self) -> dict[str, str]:
        """Each file that ever left its path, with the commit that last did so, latest first."""
        options = ["--format=%x00/%H", "--name-only", "-z", "--no-renames", "--diff-filter=D"]
        found: dict[str, str] = {}
        commit = ""
        for word in self.git(*_MAIN_LINE, *options, self._range, "--").split("\0"):
            if word.startswith("/"):
                commit = word[1:]
            elif path := word.removeprefix("\n"):
                found.setdefault(path, commit)
        return found

    def renames_in(self, commit: str) -> dict[str, str]:
        options = ["-r", "-M", "-l5000", "--diff-filter=R", "--name-status", "-z"]
        words = self.git("diff-tree", *options, f"{commit}^", commit).split("\0")
        return dict(zip(words[1::3], words[2::3], strict=False))

    def lines(self, files: Sequence[str]) -> set[str]:
        """All the lines of those text files. Git would search them once for each name."""
        options = ["-h", "-I", "--no-color", "--no-line-number", "--no-column", "-e", ""]
        return set(self.git("grep", *options, self.commit, "--", *files, fine=(0, 1)).split("\n"))

    def hunks(self, files: Sequence[str], words: Sequence[str] = ()) -> Iterator[Hunk]:
        """The changes to those files that touch one of the words, latest first."""
        touching = [f"-G{'|'.join(words)}"] if words else []
        options = ["--format=", "-p", "-M", *PLAIN_DIFF, *touching]
        return _hunks(self.git(*_MAIN_LINE, *options, self._range, "--", *files))

    def net_changes(self) -> Iterator[Hunk]:
        """What differs from the commit `since`, whatever came and went in between.

        Every file is read as text, because teams mark generated files as binary to hide them.
        """
        return _hunks(self.git("diff", "-M", "--text", *PLAIN_DIFF, self.since, self.commit, "--"))

    @property
    def _range(self) -> str:
        return f"{self.since}..{self.commit}" if self.since else self.commit


def _hunks(diff: str) -> Iterator[Hunk]:
    file, hunk = "", None
    for line in diff.split("\n"):
        if line.startswith(("diff ", "@@")):
            if hunk:
                yield hunk
            start = _HUNK_START.match(line)
            hunk = Hunk(file, int(start[1])) if start else None
        elif hunk and line.startswith(("-", "+")):
            (hunk.removed if line[0] == "-" else hunk.added).append(line[1:])
        elif line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
            file = _unquoted(line[4:].removesuffix("\t"))
    if hunk:
        yield hunk


def _unquoted(name: str) -> str:
    """Git writes a name with a quote, a backslash or a control character as a C string."""
    if not name.startswith('"'):
        return name
    return name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
