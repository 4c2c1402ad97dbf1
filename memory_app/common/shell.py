"""The simple commands in a shell command line, for guards to match.

This follows the POSIX shell and bash as far as telling a command from its arguments needs. It
expands nothing, and it reads any text in one pass, however broken.
"""

from __future__ import annotations

import re
from itertools import pairwise

LONGEST_LINE = 200_000  # the rest of a longer one is not read
_DEEPEST = 20

_TOKEN = re.compile(
    r"""(?P<blank>[ \t\r]+)
    |(?P<redirect><<<|<<-?|&>>?|[<>](?!\()[>&|]?)
    |(?P<array>(?<==)\([^()]*\))
    |(?P<open>[$<>]?\()
    |(?P<end>[;&|\n)])
    |'(?P<single>[^']*)'?
    |\$'(?P<escaped>(?:[^'\\]|\\.)*)'?
    |\\(?P<character>.?)
    |(?P<plain>[^ \t\r\n;&|()<>'"`\\$]+|\$\{[^{}]*\}|\$)
    |(?P<quote>["`])""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "while", "until", "do"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
# Programs that run the rest of their arguments, and their options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-C", "-D", "-h", "-p"),
    "env": ("-u", "-C"),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P", "-L", "-d", "-a", "-s", "-E"),
    "nice": ("-n",),
    "time": ("-f", "-o"),
    "nohup": (),
    "exec": ("-a",),
    "command": (),
}


def simple_commands(line: str, depth: int = 0) -> list[list[str]]:
    """The words of each command that the line runs, without quotes, variables or redirections.

    `sudo make` gives itself and `make`; `bash -c 'make'` gives itself and what the script runs.
    """
    parser = _Parser(line[:LONGEST_LINE])
    parser.read_commands("", depth)
    return [command for words in parser.commands for command in _unwrapped(words, depth)]


def _unwrapped(words: list[str], depth: int) -> list[list[str]]:
    start = 0
    while start < len(words) and (words[start] in _KEYWORDS or _is_assignment(words[start])):
        start += 1
    if start == len(words) or depth > _DEEPEST:
        return []
    words = words[start:]
    program, arguments = words[0].rpartition("/")[2], words[1:]
    if program in _WRAPPERS:
        return [words, *_unwrapped(_wrapped_by(program, arguments), depth + 1)]
    if program == "eval":
        return [words, *simple_commands(" ".join(arguments), depth + 5)]
    if program in _SHELLS:
        return [words, *simple_commands(_script(arguments), depth + 5)]
    return [words]


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _wrapped_by(program: str, arguments: list[str]) -> list[str]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        if program == "command" and arguments[at] in ("-v", "-V"):  # these only look a name up
            return []
        at += 2 if arguments[at] in _WRAPPERS[program] else 1
    return arguments[at + (program == "timeout") :]  # timeout's first argument is the duration


def _script(arguments: list[str]) -> str:
    """What follows a shell's -c, which may be joined to other options, as in -lc."""
    for option, following in pairwise(arguments):
        if option.startswith("-") and option[1:].isalpha() and "c" in option:
            return following
    return ""


class _Parser:
    def __init__(self, line: str) -> None:
        self.line, self.at = line, 0
        self.commands: list[list[str]] = []
        self.here_documents: list[str] = []  # the closing words of those that start on this line

    def read_commands(self, closer: str, depth: int) -> None:
        """Up to the end of the line, or of the `$(` or backtick that is open."""
        if depth > _DEEPEST:
            self.at = len(self.line)
        words: list[str] = []
        word: list[str] = []  # its pieces so far
        redirect = ""
        while token := _TOKEN.match(self.line, self.at):
            self.at = token.end()
            kind, text = token.lastgroup, token[token.lastgroup or 0]
            closes = kind in ("end", "quote") and text == closer
            if kind not in ("blank", "redirect", "end") and not closes:
                if kind == "plain" and text.startswith("#") and not word:
                    self._skip_to_line_end(token.start())
                elif (kind, text) != ("character", "\n"):
                    word.append(self._piece(kind, text, depth))
                continue
            whole = "".join(word)
            if word and redirect in ("<<", "<<-"):
                self.here_documents.append(whole)
            elif word and not redirect and not (kind == "redirect" and whole.isdigit()):
                words.append(whole)
            redirect = text if kind == "redirect" else "" if word else redirect
            word = []
            if kind == "end" or closes:
                self.commands.append(words)
                words, redirect = [], ""
            if closes:
                return
            if text == "\n":
                self._skip_here_documents()
        self.commands.append([*words, "".join(word)] if word and not redirect else words)

    def _piece(self, kind: str | None, text: str, depth: int) -> str:
        if kind == "quote" and text == '"':
            return self._double_quoted(depth)
        if kind in ("open", "quote"):
            self.read_commands(")" if kind == "open" else "`", depth + 1)
            return "$(…)"
        return text

    def _double_quoted(self, depth: int) -> str:
        pieces, line = [], self.line
        while self.at < len(line):
            character, following = line[self.at], line[self.at + 1 : self.at + 2]
            self.at += 1
            if character == '"':
                break
            if character == "\\" and following and following in '"\\$`':
                character = following
                self.at += 1
            elif character + following == "$(":
                self.at += 1
                character = self._piece("open", "$(", depth)
            elif character == "`":
                character = self._piece("quote", "`", depth)
            pieces.append(character)
        return "".join(pieces)

    def _skip_here_documents(self) -> None:
        for closing in self.here_documents:
            while self.at < len(self.line):
                text = self._skip_to_line_end(self.at)
                self.at += 1
                if text.strip() == closing:
                    break
        self.here_documents = []

    def _skip_to_line_end(self, start: int) -> str:
        end = self.line.find("\n", start)
        self.at = len(self.line) if end < 0 else end
        return self.line[start : self.at]
