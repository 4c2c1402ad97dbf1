"""Which turns a model proposes from, when it plays the agent with only what we tell agents."""

import asyncio
import json
import os
from functools import partial
from pathlib import Path

import django

from benchmarks.quality import turns
from benchmarks.recording import Json
from memory_app.common.protocol import INVITATION
from memory_app.distill.checks import quote_pattern
from memory_app.distill.llm.asking import Answer, Model
from memory_app.distill.llm.configuration import configured_backend
from memory_app.distill.llm.errors import ModelError

_ROLE = """\
You are a coding agent in the middle of a session. The input holds your last message and the \
user's next one. Do none of the work: say only which calls to the tool below you would make in \
this turn.

At the start of the session you were told:
{told}

The tool: {tool}
"""


class _Call(Answer):
    statement: str
    kind: str
    quote: str


class _Calls(Answer):
    calls: list[_Call]


def run(data: Path, *, predictions: bool) -> None:
    backend = configured_backend()
    if backend is None:
        raise SystemExit("This needs a model: set the MEMORY_LLM_ variables, or use --record.")
    proposes = partial(_proposes, Model(backend), _instructions())
    turns.score(data, "agent", proposes, predictions=predictions)


def _instructions() -> str:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memory_app.settings")
    django.setup()
    from memory_app.api.mcp.server import server
    from memory_app.recall.lines import HEADER

    tool = next(each for each in asyncio.run(server.list_tools()) if each.name == "memory_propose")
    fields = {name: tool.input_schema["properties"][name] for name in _Call.model_fields}
    shown = {"name": tool.name, "description": tool.description, "arguments": fields}
    return _ROLE.format(told=f"{HEADER}\n{INVITATION}", tool=json.dumps(shown))


def _proposes(model: Model, instructions: str, row: Json) -> bool:
    """A standing note, with a quote that the worker would find."""
    turn = {"you": row.get("previous_assistant") or "", "user": row["text"]}
    try:
        calls = model.ask(instructions, turn, _Calls).calls
    except ModelError:
        return False
    standing = (call for call in calls if call.kind != "workaround" and call.quote.strip())
    return any(quote_pattern(call.quote).search(row["text"]) for call in standing)
