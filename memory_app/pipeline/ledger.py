"""The ledger of model calls, and the daily cap on their tokens."""

from django.conf import settings
from django.db.models import F, Sum
from django.utils import timezone

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.errors import ModelError
from memory_app.pipeline.models import ModelCall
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


def has_spare_tokens() -> bool:
    """Work that can wait leaves the last quarter of the cap to the day's new sessions."""
    return tokens_today() < settings.MEMORY_LLM_DAILY_TOKENS * 3 / 4


def answered_before_last_call() -> bool:
    failures = ModelCall.objects.order_by("-pk").values_list("failure", flat=True)
    return list(failures[1:2]) == [""]


def record_call(
    purpose: str, project: Project | None, usage: Usage, error: ModelError | None, seconds: float
) -> None:
    ModelCall.objects.create(
        project=project,
        purpose=purpose,
        model=usage.model,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        seconds=seconds,
        failure=error.kind if error else "",
        error=storable(str(error or "")),
    )
