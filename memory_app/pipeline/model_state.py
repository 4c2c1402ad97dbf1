"""How the model has been doing, from the ledger, for every project at once."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median

from django.utils import timezone

from memory_app.distill.llm.errors import Misconfigured
from memory_app.pipeline.choosing import CurrentModel, current_model
from memory_app.pipeline.ledger import CapReached, cap_reached
from memory_app.pipeline.models import ModelCall
from memory_app.pipeline.sessions.rereading import readable_by

RECENT = timedelta(days=1)
TEST_ENDED_BEFORE = timedelta(seconds=5)  # a choice is stored just after its test
MOST_CALLS = 200
UNRELIABLE = 0.2  # the share of calls that failed


@dataclass(frozen=True)
class Failures:
    """The recent calls that failed in one way."""

    label: str
    count: int
    last_error: str
    last_at: datetime


@dataclass(frozen=True)
class ModelState:
    label: str
    tone: str  # of the label's badge
    summary: str
    calls: int = 0
    seconds: float = 0  # the median, of those that were answered
    failures: list[Failures] = field(default_factory=list)
    current: CurrentModel | None = None

    def unread_sessions(self) -> int:
        """Earlier ones, which this model could read again."""
        return readable_by(self.current).count() if self.current else 0


def model_state() -> ModelState:
    try:
        current = current_model()
    except Misconfigured as error:
        summary = f"Nothing is distilled until the model's settings are mended. {error}"
        return ModelState("Set up wrongly", "danger", summary)
    if current is None:
        return ModelState("No model", "warning", "Distilling locally, with the small fallback.")
    calls = _recent_calls(current)
    seconds = median([call.seconds for call in calls if not call.failure] or [0])
    label, tone = _badge(calls, is_slow=seconds > current.settings.timeout_seconds / 2)
    return ModelState(
        label, tone, _summary(current), len(calls), seconds, _failures(calls), current
    )


def _recent_calls(current: CurrentModel) -> list[ModelCall]:
    """Newest first. Failed tests are left out: they may have tried other settings."""
    since = timezone.now() - RECENT
    if current.choice:
        since = max(since, current.choice.chosen_at - TEST_ENDED_BEFORE)
    calls = ModelCall.objects.filter(at__gte=since, model=current.settings.model)
    calls = calls.exclude(purpose=ModelCall.Purpose.TEST, failure__gt="")
    return list(calls.order_by("-pk")[:MOST_CALLS])


def _badge(calls: list[ModelCall], *, is_slow: bool) -> tuple[str, str]:
    if cap_reached():
        return "At the daily cap", "warning"
    if not calls:
        return "Not called lately", ""
    if calls[0].failure:
        return calls[0].get_failure_display(), "danger"
    if sum(bool(call.failure) for call in calls) > UNRELIABLE * len(calls):
        return "Unreliable", "warning"
    return ("Slow", "warning") if is_slow else ("Answering", "success")


def _summary(current: CurrentModel) -> str:
    sentences = [f"Distilling with {current.settings.model} ({current.settings.backend})."]
    if current.only_for:
        sentences.append(f"It reads only the sessions of {current.only_for}, whose plan it uses.")
    if cap_reached():
        sentences.append(str(CapReached()))
    return " ".join(sentences)


def _failures(calls: list[ModelCall]) -> list[Failures]:
    failed = [call for call in calls if call.failure]
    latest = {call.failure: call for call in reversed(failed)}
    return [
        Failures(latest[kind].get_failure_display(), count, latest[kind].error, latest[kind].at)
        for kind, count in Counter(call.failure for call in failed).most_common()
    ]
