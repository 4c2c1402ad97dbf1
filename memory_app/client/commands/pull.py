"""`memory pull`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from memory_app.client import block, home, server
from memory_app.client.errors import ClientError
from memory_app.client.outgoing import outgoing
from memory_app.client.projects import connection_for, current_repository
from memory_app.client.sessions.privacy import refuse_for_private_agent
from memory_app.common.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--write",
        nargs="?",
        const="",
        metavar="FILE",
        help="update the marked block; default: in AGENTS.md, CLAUDE.md or GEMINI.md",
    )
    parser.add_argument(
        "--check", nargs="?", const="", metavar="FILE", help="exit 1 if the block is out of date"
    )
    parser.add_argument("--task", default="", help="print the notes that fit this task")
    parser.add_argument(
        "--path", action="append", help="and those for this path, relative to the repository"
    )


def run(arguments: Namespace) -> int:
    repository = current_repository()
    if arguments.write is None and arguments.check is None:
        if arguments.task or arguments.path:
            refuse_for_private_agent(repository)
        query = {"branch": repository.branch, "path": arguments.path}
        print(_memory(repository, task=outgoing(arguments.task), **query).rstrip("\n"))
        return 0
    if arguments.task or arguments.path:
        raise ClientError("The block is the same for everyone, so it takes no --task or --path.")
    name = arguments.check or arguments.write
    paths = [Path(name).absolute()] if name else block.default_files(repository.root)
    memory = _memory(repository, audience="repository")
    current = [_refresh(path, memory, write=arguments.check is None) for path in paths]
    return 0 if all(current) else 1


def _memory(repository: Repository, **query: object) -> str:
    return str(
        server.get(connection_for(repository), "memory", {"format": "json", **query})["text"]
    )


def _refresh(path: Path, memory: str, *, write: bool) -> bool:
    wanted = block.updated(path, memory)
    if path.exists() and path.read_bytes() == wanted:
        print(f"{path} is up to date.")
    elif write:
        home.replace_file(path, wanted, mode=0o644)
        print(f"Updated {path}.")
    else:
        print(f"{path} is out of date. Run `memory pull --write`.")
        return False
    return True
