"""Which distiller reads a session, once it is known whether a model may."""

from memory_app.distill.drafts import Distiller
from memory_app.distill.fallback import FallbackDistiller
from memory_app.distill.fallback.records import RecordDistiller
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.distiller import LLMDistiller


def choose_distiller(model: Model | None, source: str = "") -> Distiller:
    """`source` is the kind that `memory learn` sent, and is empty for an agent's session."""
    if model:
        return LLMDistiller(model)
    return RecordDistiller() if source else FallbackDistiller()
