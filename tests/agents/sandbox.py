"""The only way that tests run a real agent: offline, with an empty home and a bare environment."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parents[2] / ".cache/agents/node_modules/.bin"


def bare_environment(folder):
    """The whole environment for an agent, with its HOME and temporary files under `folder`."""
    if not PROGRAMS.is_dir():
        pytest.fail("Install the agents first: tests/agents/install.sh")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("Real agents run only offline: tests/agents/offline.sh pytest -m agents")
    home, temporary = folder / "home", folder / "tmp"
    home.mkdir()
    temporary.mkdir()
    tools = (Path(shutil.which(tool)).parent for tool in ("node", "git", "sh", "curl"))
    return {
        "HOME": str(home),
        "PATH": ":".join(map(str, [PROGRAMS, Path(sys.executable).parent, *tools])),
        "TMPDIR": str(temporary),
        "CLAUDE_CODE_TMPDIR": str(temporary),
    }
