"""The `memory` command."""

import sys
from importlib import import_module

from memory_app.client.errors import ClientError

# Each is a module in `commands` with `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "connect": "connect this repository, and install hooks and MCP for your agents",
    "disconnect": "disconnect this repository; after the last, remove all that was installed",
    "doctor": "test each link and say how to mend it",
    "backfill": "upload this repository's earlier sessions",
    "learn": "propose notes from review threads, commit messages and decision records",
    "pull": "print the memory file, or write it into a rule file",
    "search": "search the team's notes",
    "propose": "propose a note for review",
    "handoff": "distill a handoff from your latest session now",
    "check": "test that what notes mention is still in the repository",
    "private": "keep your latest session out, and erase it from the server",
    "inspect": "print what would be uploaded from a transcript",
    "hook": "run by agents at each step of a session",
    "mcp": "run by agents: the MCP server for this repository, on standard input and output",
}


def main(argv: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    if arguments[:1] == ["hook"] and arguments[2:] == ["guard"]:
        from memory_app.client.guarding.before_tool import run_before_tool

        return run_before_tool(arguments[1])
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        # Ahead of argparse, which is slow to import and exits 2, the status that blocks a prompt.
        from memory_app.client.hooks.run import run_hook

        return run_hook(arguments[1:])
    try:
        return _run_command(arguments)
    except BrokenPipeError:  # `memory pull | head`
        return 0
    except (ClientError, OSError) as error:
        print(f"memory: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run_command(arguments: list[str]) -> int:
    import argparse

    from memory_app.common.streams import use_utf8

    use_utf8()
    parser = argparse.ArgumentParser(
        prog="memory", description="Reviewed, shared memory for your team's coding agents."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] != [name]:
            continue
        if name == "hook":
            command.add_argument("agent", help="claude-code, codex, gemini, copilot or cursor")
            command.add_argument("moment", help="start, prompt, touch, stop and so on")
        else:
            module = import_module(f"memory_app.client.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    parsed = parser.parse_args(arguments or ["--help"])
    status: int = parsed.run(parsed)
    return status
