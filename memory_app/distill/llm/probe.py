"""Try the configured model on an invented session, through the path that real ones take."""

import time
from dataclasses import dataclass

from memory_app.distill.drafts import Chunk
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.distill.llm.errors import ModelError
from memory_app.transcripts.events import Event

_SESSION = (
    Event("1", "human", "Add a date picker to the booking form."),
    Event("2", "tool", "added 1 package", tool="shell", command="npm install flatpickr", ok=True),
    Event("3", "human", "Never use npm in this repo, it breaks the lock file. We always use pnpm."),
)


@dataclass(frozen=True, slots=True)
class Probe:
    ok: bool
    message: str
    seconds: float


def probe(model: Model) -> Probe:
    """Passes only if the model finds the rule and its draft survives the checks."""
    started = time.monotonic()
    try:
        drafts = LLMDistiller(model).distill(Chunk(_SESSION))
    except ModelError as error:
        return Probe(False, str(error), time.monotonic() - started)
    seconds = time.monotonic() - started
    for draft in drafts:
        if "npm" in draft.statement.lower() and draft.event_id == _SESSION[-1].id:
            return Probe(True, f"The model found the test rule: {draft.statement}", seconds)
    message = "The model answered, but missed or misquoted a plain rule. Try a more capable one."
    return Probe(False, message, seconds)
