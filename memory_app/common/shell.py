"""The simple commands in a shell command line, for guards to match.

This follows the POSIX shell and bash as far as telling a command from its arguments needs. It
expands nothing, and it reads any text in one pass, however broken.
"""

from __future__ import annotations

import os
import re

LONGEST_LINE = 200_000  # the rest of a longer one is not read
_DEEPEST = 20
_LONGEST_FOLDER = 1000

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
    "sudo": "-u --user -g --group -C --close-from -D --chdir -h --host -p --prompt -R --chroot "
    "-r --role -t --type -T --command-timeout -U --other-user",
    "env": "-u --unset -C --chdir -a --argv0",
    "timeout": "-s --signal -k --kill-after",
    "xargs": "-I -n --max-args -P --max-procs -L -d --delimiter -a --arg-file -s --max-chars -E "
    "--process-slot-var",
    "nice": "-n --adjustment",
    "time": "-f --format -o --output",
    "nohup": "",
    "exec": "-a",
    "command": "",
}
_TAKE_A_VALUE = {
    **_WRAPPERS,
    **dict.fromkeys(_SHELLS, "-o -O --rcfile --init-file"),
    "git": "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
}
# With one of these, or with --help or --version, the program runs nothing that follows.
_RUN_NOTHING = {"command": "-v -V", "sudo": "-l --list", **dict.fromkeys(_SHELLS, "-n")}
_NAME_A_FOLDER = {"sudo": "-D --chdir", "env": "-C --chdir", "git": "-C --git-dir"}


class Command(list[str]):
    """The words of one command, without quotes, leading assignments or redirections."""

    def __init__(self, words: list[str], folder: str | None, stdin: str = "") -> None:
        super().__init__(words)
        # Where it runs: absolute, or from where the line starts. None if only the shell can tell.
        self.folder = folder
        self.stdin = stdin  # its here-document or here-string

    @property
    def program(self) -> str:
        return self[0].rpartition("/")[2]


def simple_commands(line: str, folder: str | None = "", depth: int = 0) -> list[Command]:
    """Each command that the line runs.

    `sudo make` gives itself and `make`, `git -C web push` itself and `git push`, and
    `bash -c 'make'` itself and what the script runs.
    """
    parser = _Parser(line[:LONGEST_LINE], folder)
    parser.read_commands("", depth)
    return [command for outer in parser.commands for command in _unwrapped(outer, depth)]


def _unwrapped(outer: Command, depth: int) -> list[Command]:
    command = Command(_from_program(outer), outer.folder, outer.stdin)
    if not command or depth > _DEEPEST:
        return []
    if command.program == "eval":
        return [command, *simple_commands(" ".join(command[1:]), command.folder, depth + 5)]
    if command.program in _TAKE_A_VALUE:
        return _with_what_it_runs(command, depth)
    return [command]


def _with_what_it_runs(command: Command, depth: int) -> list[Command]:
    program, folder = command.program, command.folder
    options, rest = _options(program, command[1:])
    names = {name for name, _ in options}
    if names & {"--help", "--version", *_RUN_NOTHING.get(program, "").split()}:
        return [command]
    for name, value in options:
        if name in _NAME_A_FOLDER.get(program, "").split():
            folder = _entered(folder, value)
    if program == "git":
        return [Command(words, folder) for words in (command, [command[0], *rest])]
    if program in _SHELLS:
        return [command, *simple_commands(_script(names, rest, command.stdin), folder, depth + 5)]
    rest = rest[program == "timeout" :]  # timeout's first argument is the duration
    return [command, *_unwrapped(Command(rest, folder, command.stdin), depth + 1)]


def _from_program(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if word not in _KEYWORDS and not _is_assignment(word):
            return words[at:]
    return []


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _options(program: str, arguments: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The leading options with their values, and the arguments after them."""
    valued, options = _TAKE_A_VALUE.get(program, "").split(), []
    left = arguments[::-1]
    marks = ("-", "+") if program in _SHELLS else "-"
    while left and left[-1].startswith(marks):
        word = left.pop()
        if word.startswith("--"):
            name, _, value = word.partition("=")
        else:  # letters may be joined, as in -Eu, up to the first that takes a value
            at = next((at for at in range(1, len(word)) if f"-{word[at]}" in valued), len(word) - 1)
            options += [(f"-{letter}", "") for letter in word[1:at]]
            name, value = f"-{word[at]}", word[at + 1 :]
        if name in valued and left and not value and not word.endswith("="):
            value = left.pop()
        options.append((name, value))
    return options, left[::-1]


def _script(options: set[str], arguments: list[str], stdin: str) -> str:
    """What a shell is given to run, unless that is a file."""
    if "-c" in options:
        return arguments[0] if arguments else ""
    return stdin if "-s" in options or not arguments else ""


def _folder_after(command: Command) -> str | None:
    """Where the next command runs, if this one succeeds."""
    program, *arguments = _from_program(command) or [""]
    if program not in ("cd", "pushd", "popd"):
        return command.folder
    if names := _options(program, arguments)[1]:
        return _entered(command.folder, names[0])
    return None  # it goes home, or back to an earlier folder


def _entered(folder: str | None, name: str) -> str | None:
    name = os.path.expanduser(name) if name.partition("/")[0] == "~" else name
    if name.startswith("~") or any(mark in name for mark in "$*?{"):
        return None
    if folder is None and not os.path.isabs(name):
        return None
    path = os.path.normpath(os.path.join(folder or "", name))
    return path if len(path) <= _LONGEST_FOLDER else None


class _Parser:
    def __init__(self, line: str, folder: str | None) -> None:
        self.line, self.at, self.folder = line, 0, folder
        self.commands: list[Command] = []
        # Those that start on this line: each one's closing word, and the command that reads it.
        self.here_documents: list[tuple[str, Command]] = []
        self.in_arithmetic = False  # where `<<` shifts bits, and a word is no command

    def read_commands(self, closer: str, depth: int) -> None:
        """Up to the end of the line, or of the `$(` or backtick that is open."""
        if depth > _DEEPEST:
            self.at = len(self.line)
        command = Command([], self.folder)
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
            if word and not (kind == "redirect" and not redirect and "".join(word).isdigit()):
                self._add_word(command, "".join(word), redirect)
            redirect = text if kind == "redirect" else "" if word else redirect
            word = []
            if kind == "end" or closes:
                self.commands.append(command)
                self.folder = _folder_after(command)
                command, redirect = Command([], self.folder), ""
            if closes:
                return
            if text == "\n":
                self._read_here_documents()
        if word:
            self._add_word(command, "".join(word), redirect)
        self.commands.append(command)

    def _add_word(self, command: Command, word: str, redirect: str) -> None:
        if self.in_arithmetic:
            return
        if redirect in ("<<", "<<-"):
            self.here_documents.append((word, command))
        elif redirect == "<<<":
            command.stdin = word
        elif not redirect:
            command.append(word)

    def _piece(self, kind: str | None, text: str, depth: int) -> str:
        if kind == "quote" and text == '"':
            return self._double_quoted(depth)
        if kind in ("open", "quote"):
            outside = self.folder, self.in_arithmetic  # a subshell's `cd` ends with it
            doubled = text in ("(", "$(") and self.line.startswith("(", self.at)
            self.in_arithmetic = doubled or (self.in_arithmetic and text == "(")
            self.read_commands(")" if kind == "open" else "`", depth + 1)
            self.folder, self.in_arithmetic = outside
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

    def _read_here_documents(self) -> None:
        for closing, command in self.here_documents:
            lines = []
            while self.at < len(self.line):
                text = self._skip_to_line_end(self.at)
                self.at += 1
                if text.strip() == closing:
                    break
                lines.append(text)
            command.stdin = "\n".join(lines)
        self.here_documents = []

    def _skip_to_line_end(self, start: int) -> str:
        end = self.line.find("\n", start)
        self.at = len(self.line) if end < 0 else end
        return self.line[start : self.at]
