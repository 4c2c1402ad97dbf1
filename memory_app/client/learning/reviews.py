"""`memory learn reviews`: finding the forge, and reading its threads once each."""

import os
import sys
from argparse import Namespace
from itertools import islice
from shutil import which

from memory_app.client import home
from memory_app.client.errors import ClientError
from memory_app.client.home import Json
from memory_app.client.learning.forge import Forge, ThroughProgram, Unanswered, WithToken
from memory_app.client.learning.github import GitHub
from memory_app.client.learning.gitlab import GitLab
from memory_app.client.terminal import progress
from memory_app.common.repository import Repository

_ADDRESS_VARIABLES = {"github": "GITHUB_API_URL", "gitlab": "CI_API_V4_URL"}
_PROGRAMS = {"github": "gh", "gitlab": "glab"}


def review_threads(repository: Repository, arguments: Namespace) -> tuple[list[Json], bool]:
    """Oldest first, and whether every request was read."""
    reader = _reader(repository, arguments)
    ignored = {login.lower() for login in arguments.ignore}
    merged = list(islice(reader.merged(arguments.since or ""), arguments.limit))
    threads: list[Json] = []
    whole = True
    for request in progress(merged[::-1], "Fetching"):
        # Kept on this machine, so that a run that was interrupted asks the forge only for the rest.
        path = home.file_for("reviews", repository.key, str(request["number"]))
        saved, version = home.load(path), [request.get("updated_at"), sorted(ignored)]
        if saved.get("version") != version or not version[0]:
            try:
                saved = {"version": version, "threads": list(reader.threads(request, ignored))}
            except Unanswered as error:
                print(f"\nPassed over request {request['number']}. {error}", file=sys.stderr)
                whole = False
                continue
            home.save(path, saved)
        threads += saved["threads"]
    return threads, whole


def _reader(repository: Repository, arguments: Namespace) -> GitHub | GitLab:
    host, _, path = repository.key.partition("/")
    if not host:
        raise ClientError("This repository has no git remote, so it has no reviews to read.")
    kind = arguments.forge or _kind_of(host)
    address = arguments.api_url or os.environ.get(_ADDRESS_VARIABLES[kind], "")
    variables = _token_variables(kind, host, address)
    if token := next(filter(None, map(os.environ.get, variables)), "").strip():
        header = (
            {"Authorization": f"Bearer {token}"} if kind == "github" else {"PRIVATE-TOKEN": token}
        )
        forge = Forge(WithToken(header), f"{(address or _address_of(kind, host)).rstrip('/')}/")
    elif which(_PROGRAMS[kind]):
        program = ThroughProgram(_PROGRAMS[kind], host)
        forge = Forge(program, f"{address.rstrip('/')}/" if address else "")
    else:
        raise ClientError(f"Install `{_PROGRAMS[kind]}` and log in, or set {variables[0]}.")
    return GitHub(forge, path) if kind == "github" else GitLab(forge, path)


def _kind_of(host: str) -> str:
    kinds = [kind for kind in _PROGRAMS if kind in host]
    kinds += [kind for kind, name in _ADDRESS_VARIABLES.items() if os.environ.get(name)]
    if not kinds:
        raise ClientError(f"Say which forge {host} is: --forge github, or --forge gitlab.")
    return kinds[0]


def _token_variables(kind: str, host: str, address: str) -> list[str]:
    """As `gh` has it, a token for github.com goes to no other server unless one is named."""
    if kind == "gitlab":
        return ["GITLAB_TOKEN"]
    public, enterprise = ["GH_TOKEN", "GITHUB_TOKEN"], ["GH_ENTERPRISE_TOKEN"]
    return public if host == "github.com" else enterprise + public * bool(address)


def _address_of(kind: str, host: str) -> str:
    if host == "github.com":
        return "https://api.github.com"
    return f"https://{host}/api/{'v3' if kind == 'github' else 'v4'}"
