"""The guards' command parser and matcher."""

import shlex

from memory_app.common.guards import ToolCall
from memory_app.common.shell import simple_commands

SEEDS = [
    b"cd web && CI=1 sudo -u a npm install 2>&1 | tee 'a b'",
    b"git commit -m \"$(cat <<'END'\nIt's `done`\nEND\n)\"; bash -lc 'eval \"x\" $'\\''",
    b"if a; then (b <(c) ${d:-e}) ; fi # f\nnames=(a b) xargs -n 1 timeout 5 g \\\n h",
]
WORDS = ["$(", "${", "<<", "<<-", "&&", "eval ", "bash -c ", "sudo ", "env ", "$'", " --force"]
GUARD = {"commands": ["npm install*", "*a*b*c*d*--force", "x? *"]}


def check(data):
    line = data.decode(errors="replace")
    assert all(words for words in simple_commands(line))
    ToolCall(line).breaches(GUARD, [])
    # Whatever it holds, quoted text is one argument and never a command.
    assert simple_commands(f"echo {shlex.quote(line)}") == [["echo", line]]
    assert not ToolCall(f"echo {shlex.quote(line)}").breaches({"commands": ["npm install*"]}, [])
