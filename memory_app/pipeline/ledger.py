"""The configured language model, with every call on the ledger and under the daily cap."""

from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.asking import Model
from memory_app.distill.llm.backend import Backend, Settings
from memory_app.distill.llm.configuration import configured_backend, configured_settings
from memory_app.distill.llm.errors import Misconfigured, ModelError
from memory_app.pipeline.models import ModelCall
from memory_app.recall.vectors import embedder
from memory_app.teams.models import Project
from memory_app.transcripts.cleaning import storable

TOKENS = F("input_tokens") + F("output_tokens")


class CapReached(Exception):
    def __str__(self) -> str:
        return "Today's token cap is used up, so the model is not called again until tomorrow."


def tokens_today() -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return ModelCall.objects.filter(at__gte=midnight).aggregate(used=Sum(TOKENS))["used"] or 0


def cap_reached() -> bool:
    return tokens_today() >= settings.MEMORY_LLM_DAILY_TOKENS


def has_model() -> bool:
    """Wrong settings count as none here; `describe_distiller` reports them."""
    try:
        return configured_settings() is not None
    except Misconfigured:
        return False


def metered_model(
    purpose: str, project: Project | None = None, before_call: Callable[[], object] = lambda: None
) -> Model | None:
    """None when no model is configured. Raises Misconfigured; a call may raise CapReached."""
    configured = configured_settings()
    backend = _backend(configured) if configured else None
    if backend is None:
        return None

    def check_cap() -> None:
        if cap_reached():
            raise CapReached
        before_call()

    def record(usage: Usage, error: ModelError | None) -> None:
        ModelCall.objects.create(
            project=project,
            purpose=purpose,
            model=usage.model,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            error=storable(str(error or "")),
        )

    return Model(backend, record, check_cap)


@cache
def _backend(configured: Settings) -> Backend | None:
    """One client, and so one pool of connections, for as long as the settings stay the same."""
    return configured_backend()


def describe_distiller() -> str:
    """A sentence for the health and distiller pages."""
    try:
        configured = configured_settings()
    except Misconfigured as error:
        return f"Nothing is distilled until the model's settings are mended. {error}"
    if configured:
        state = f" {CapReached()}" if cap_reached() else ""
        return f"Distilling with {configured.model} ({configured.backend}).{state}"
    if embedder():
        return "Distilling locally, with the embedding model."
    why = "is not downloaded yet" if settings.MEMORY_EMBEDDINGS else "is turned off"
    return f"Distilling locally, on words alone: the embedding model {why}."
