import json

from memory_app.distill.drafts import Chunk
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.configuration import configured_backend
from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.transcripts.events import Event
from tests.agents.mock_model import Reply

RULE = "dont use npm here, we always use pnpm"
CHUNK = Chunk([Event("e1", "assistant", "Running npm install."), Event("e2", "human", RULE)])


def proposal(**changes):
    return {
        "event": 2,
        "quote": RULE,
        "more_quotes": [],
        "related": [],
        "repeated_correction": False,
        "high_risk": False,
        "guard": None,
        "kind": "invariant",
        "statement": "Use pnpm, not npm.",
        "reason": "",
        "topic": "dependencies/pnpm",
        "paths": [],
        "applies_when": [],
        "end_condition": "",
        "branch_only": False,
        "explicit": False,
        "confidence": "high",
    } | changes


def related(relation, label="m1"):
    return [{"id": label, "relation": relation}]


def answer(*lessons, left_out=0, handoff=None):
    return Reply(json.dumps({"lessons": lessons, "left_out": left_out, "handoff": handoff}))


class Rig:
    """A back end that talks to the mock, and the ledger that it fills."""

    def __init__(self, mock, backend, environ=(), **variables):
        self.mock = mock
        self.name = backend
        self.ledger = []
        settings = {
            "BACKEND": backend,
            "MODEL": "mock-1",
            "API_KEY": "dummy",
            "URL": mock.url + ("" if backend in ("anthropic", "claude-cli") else "/v1"),
        } | variables
        environ = dict(environ) | {f"MEMORY_LLM_{name}": text for name, text in settings.items()}
        self.model = Model(configured_backend(environ), lambda *entry: self.ledger.append(entry))

    def distill(self, chunk=CHUNK):
        return LLMDistiller(self.model).distill(chunk)


def data_of(request):
    """The JSON document that an SDK sent as the user's message."""
    return json.loads(request.body["messages"][-1]["content"])
