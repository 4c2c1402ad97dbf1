"""Guards: the commands, paths and text that a note refuses.

A guard is data: `{"commands": [...], "paths": [...], "text": [...], "strict": true}`, with every
key optional. The before-tool hook, `memory check` and the back-test all judge by this module. It
loads before every tool call, so it imports only what the call in hand needs.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypedDict

    class Guard(TypedDict, total=False):
        commands: list[str]
        paths: list[str]
        text: list[str]
        strict: bool


# Each list, and how a sentence about it begins.
GUARD_LISTS = {"commands": "Refuses to run", "paths": "Refuses to edit", "text": "Refuses to add"}


class Edit:
    """A change to one file of the repository, by the text that goes and the text that comes."""

    def __init__(self, path: str, removed: str = "", added: str = "") -> None:
        self.path, self.removed, self.added = path, removed, added


class Breach:
    """Which of a guard's patterns fired, and on which command or file."""

    def __init__(self, kind: str, pattern: str, subject: str) -> None:
        self.kind, self.pattern, self.subject = kind, pattern, subject


class ToolCall:
    """What one tool call does: run a command line, or edit files."""

    def __init__(self, line: str | Sequence[list[str]] = "", edits: Sequence[Edit] = ()) -> None:
        """`line` is a command line, or some of its simple commands."""
        self.edits = edits
        self.commands = _spellings(line) if line else []

    def breaches(self, guard: Guard, scope: Sequence[str]) -> list[Breach]:
        """`scope` is the note's paths. It limits where text is refused."""
        found = [
            Breach("commands", pattern, command.replace("\0", "-"))
            for command in self.commands
            for pattern in guard.get("commands", ())
            if _command_matches(pattern, command)
        ]
        for edit in self.edits:
            found += [
                Breach("paths", glob, edit.path)
                for glob in guard.get("paths", ())
                if _covers(glob, edit.path)
            ]
            found += [
                Breach("text", text, edit.path)
                for text in guard.get("text", ())
                if edit.added.count(text) > edit.removed.count(text)
                and _guards_text(scope, edit.path)
            ]
        return found


def literal_parts(pattern: str) -> list[str]:
    """The text that any command matching the pattern must hold."""
    return pattern.replace("*", " ").replace("?", " ").split()


def _spellings(line: str | Sequence[list[str]]) -> list[str]:
    """Each simple command as one string; `/usr/bin/make` also as `make`."""
    from memory_app.common.shell import simple_commands

    spellings = []
    for program, *arguments in simple_commands(line) if isinstance(line, str) else line:
        rest = [_without_options(word) for word in arguments]
        spellings += [" ".join([name, *rest]) for name in (program, program.rpartition("/")[2])]
    return list(dict.fromkeys(spellings))


def _without_options(word: str) -> str:
    """In text with spaces, such as a commit message that mentions --force, nothing is an option.

    The text may itself be joined to one, as in `--message="Tidy up"` and `-m"Tidy up"`.
    """
    if "-" not in word or word.split(maxsplit=1) == [word]:
        return word
    option = re.match(r"--[\w-]+=|-\w", word)
    start = option.end() if option else 0
    return word[:start] + re.sub(r"(?<!\w)-", "\0", word[start:])


def _command_matches(pattern: str, command: str) -> bool:
    if not all(part in command for part in literal_parts(pattern)):
        return False
    from fnmatch import fnmatchcase

    # `make *` covers a bare `make`, as it does in the agents' own permission rules.
    forms = {pattern, pattern.removesuffix(" *")}
    return any(fnmatchcase(command, form.replace("[", "[[]")) for form in forms)


def _guards_text(scope: Sequence[str], path: str) -> bool:
    from memory_app.common.rule_paths import is_team_rule_file

    in_scope = not scope or any(_covers(glob, path) for glob in scope)
    return in_scope and not is_team_rule_file(path)  # a rule file quotes what it forbids


def _covers(glob: str, path: str) -> bool:
    start = glob.partition("/")[0]
    if start.replace("-", "_").isidentifier() and not path.startswith(start):
        return False  # most guards are about other folders, and need no glob parsed
    from memory_app.common.globs import matches

    return matches(glob, path)
