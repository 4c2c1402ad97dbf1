"""The product's distiller on a few events, with no database and so with an empty memory."""

import sys
from collections.abc import Sequence

from benchmarks.recording import NO_ANSWER
from memory_app.distill.checks import verified
from memory_app.distill.choosing import choose_distiller
from memory_app.distill.drafts import Chunk, Distiller, Draft
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.configuration import configured_backend
from memory_app.distill.llm.errors import ModelError
from memory_app.transcripts.cleaning import clean_event
from memory_app.transcripts.events import Event


def configured_distiller() -> Distiller:
    backend = configured_backend()
    return choose_distiller(Model(backend) if backend else None)


def standing_drafts(
    distiller: Distiller, events: Sequence[Event], earlier: Sequence[Event] = ()
) -> list[Draft]:
    """What would stand in the queue, through the same cleaning and checks as a session."""
    chunk = Chunk(list(map(clean_event, events)), list(map(clean_event, earlier)))
    try:
        drafts = verified(distiller.distill(chunk), chunk)
    except ModelError as error:
        if NO_ANSWER not in str(error):
            print(f"Counted as no card: {error}", file=sys.stderr)
        return []
    return [draft for draft in drafts if draft.kind != "workaround"]
