"""Try a model on an invented session, through the path that real ones take."""

import time
from dataclasses import dataclass

from memory_app.distill.drafts import Chunk, Draft
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.distiller import LLMDistiller
from memory_app.transcripts.events import Event

SESSION = (
    Event("1", "human", "Add a date picker to the booking form."),
    Event("2", "tool", "added 1 package", tool="shell", command="npm install flatpickr", ok=True),
    Event("3", "human", "Never use npm in this repo, it breaks the lock file. We always use pnpm."),
)


@dataclass(frozen=True, slots=True)
class Probe:
    """What came back. Without a draft, the model answered but missed or misquoted the rule."""

    draft: Draft | None
    seconds: float


def probe(model: Model) -> Probe:
    """Raises ModelError, and whatever the model's `before_call` raises."""
    started = time.monotonic()
    drafts = LLMDistiller(model).distill(Chunk(SESSION))
    found = (draft for draft in drafts if draft.event_id == SESSION[-1].id)
    return Probe(next(found, None), time.monotonic() - started)
