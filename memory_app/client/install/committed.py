"""The files that a repository commits, so that cloud agents get its memory and guards.

Those agents start on a machine with an empty home folder, where nobody has run `memory connect`.
"""

import shlex
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from memory_app.client import home
from memory_app.client.agents import AGENTS, Agent
from memory_app.client.errors import ClientError
from memory_app.client.install import agent_settings, installing
from memory_app.client.install.installing import Change
from memory_app.client.sessions.state import CLOUD_UPLOAD_SECONDS
from memory_app.client.settings import CLOUD_VARIABLE

# In .claude/, because Claude Code's Action takes that folder from a pull request's base branch.
SCRIPT = f".claude/{agent_settings.COMMITTED_SCRIPT}"
_HOOK_FILES = {"claude-code": ".claude/settings.json", "copilot": ".github/hooks/team-memory.json"}
# Claude Code runs a hook in the agent's current folder, and Copilot at the repository's root.
_SCRIPT_FOR = {"claude-code": f'"$CLAUDE_PROJECT_DIR/{SCRIPT}"', "copilot": SCRIPT}
_SECONDS = CLOUD_UPLOAD_SECONDS + 15

_SCRIPT_TEXT = """\
#!/bin/sh
# Team Memory's hook for cloud agents. `memory connect --repository` wrote it.
# It does nothing without a bot's token in MEMORY_TOKEN.
[ -n "$MEMORY_TOKEN" ] || exit 0

# A developer's own machine has hooks of its own, from `memory connect`.
folder=$HOME/.team-memory
[ ! -e "$folder/settings.json" ] || exit 0

# Copilot also runs Claude Code's hooks, beside its own.
[ "$1" != claude-code ] || [ -z "$COPILOT_CLI" ] || exit 0

[ -n "$MEMORY_URL" ] || MEMORY_URL={url}
export MEMORY_URL {variable}={project}

if [ ! -f "$folder/memory.pyz" ]; then
    # While the server is away, no tool call should wait for it.
    [ "$2" = start ] || [ "$2" = prompt ] || exit 0
    mkdir -p -m 700 "$folder"
    python3 -I -c 'import sys, urllib.request as web
sys.stdout.buffer.write(web.urlopen(sys.argv[1], timeout=10).read())' \\
        "${{MEMORY_URL%/}}/memory.pyz" >"$folder/download.$$" 2>>"$folder/hooks.log" || exit 0
    mv "$folder/download.$$" "$folder/memory.pyz"
fi
exec python3 -I -S "$folder/memory.pyz" hook "$@"
"""


def write_for_cloud_agents(root: Path, url: str, project: str, *, dry_run: bool) -> None:
    changes = _plan(root, url, project)
    for change in changes:
        if not dry_run:
            home.replace_file(change.path, (change.after or "").encode(), mode=0o644)
        print(f"{'Would write' if dry_run else 'Wrote'} {change.path.relative_to(root)}")
    if not changes:
        print("The files for cloud agents are up to date.")
    print(
        "Commit them: they hold no secret, and do nothing on a connected laptop. Then give each "
        "cloud agent a bot's token as MEMORY_TOKEN, and let it reach the server. A lead adds bots "
        f"at {url}/p/{project}/settings/bots/"
    )
    if urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        print(f"No cloud agent can reach {url}, so give them MEMORY_URL too.")


def _plan(root: Path, url: str, project: str) -> list[Change]:
    """What has to change. The repository's other settings and hooks stay as they are."""
    script = _SCRIPT_TEXT.format(
        url=shlex.quote(url), project=shlex.quote(project), variable=CLOUD_VARIABLE
    )
    changes = [installing.plan_change(root / SCRIPT, lambda path, text: script)]
    for agent, name in _HOOK_FILES.items():
        add = partial(agent_settings.add_hooks, AGENTS[agent], command=_hook_command)
        changes.append(
            installing.plan_change(root / name, partial(installing.with_edited_json, add))
        )
    for change in changes:
        if not change.path.resolve().is_relative_to(root.resolve()):
            raise ClientError(f"{change.path} is a link that leads out of the repository.")
    return [change for change in changes if change.after != change.before]


def _hook_command(agent: Agent, moment: str) -> tuple[str, int]:
    return f"sh {_SCRIPT_FOR[agent.name]} {agent.name} {moment}", _SECONDS
