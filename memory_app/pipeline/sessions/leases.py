"""The distilling queue is the table of sessions, and a worker holds one by a lease."""

import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.distill.llm import errors
from memory_app.pipeline import ledger
from memory_app.teams.models import Membership, Project
from memory_app.transcripts.cleaning import storable
from memory_app.transcripts.redaction import redact
from memory_app.waking import wake

MOST_ATTEMPTS = 5
FIRST_BACK_OFF = timedelta(seconds=30)  # then four times as long after each failure
LONGEST_WAIT = timedelta(hours=1)
LONGEST_PLAN_WAIT = timedelta(days=1)
STOPPED = "The worker stopped before it finished. It may have run out of memory."
SHIFT_SECONDS = 30
CLOCKS_DIFFER = timedelta(minutes=1)  # at most, between the hosts of one installation
# Its cursor was set back for a model to read it, and nothing new has arrived since.
READ_AGAIN = Q(reread_until=F("event_count"), distilled_count__lt=F("event_count"))
# The fields of a session that no worker holds, and that has no failure to wait out.
RELEASED = {"lease": "", "not_before": None, "attempts": 0, "error": ""}
_NEVER = datetime.min.replace(tzinfo=UTC)


class LeaseLost(Exception):
    """Another worker has the session now, or its developer deleted it."""


def wake_distiller(until: int | None = None) -> None:
    """Have a worker take whichever session is next, and go on doing so until the shift ends.

    The message names no session, so a backlog of any size keeps few of them in the broker, and
    fresh work never queues behind it. Each sweep begins a new shift.
    """
    until = until or (int(time.time()) // SHIFT_SECONDS + 2) * SHIFT_SECONDS
    wake("memory_app.pipeline.tasks.distill", until)


def unfinished() -> QuerySet[Session]:
    return Session.objects.filter(distilled_count__lt=F("event_count"))


def due() -> QuerySet[Session]:
    """Sessions with new events that are idle or ended, and that a worker may take now."""
    # A session from the future arrived before the clock was set back.
    future = Q(arrived_at__gt=timezone.now() + CLOCKS_DIFFER)
    quiet = Q(ended=True) | Q(arrived_at__lte=_idle_since()) | future
    unclaimed = Q(not_before=None) | Q(not_before__lte=timezone.now())
    return unfinished().filter(quiet, unclaimed, attempts__lt=MOST_ATTEMPTS)


def failing() -> QuerySet[Session]:
    """Those that have failed for good, and those that will be tried again."""
    at_work = ~Q(lease="") & Q(not_before__gt=timezone.now())
    return unfinished().filter(attempts__gt=0).exclude(at_work)


def failing_for(member: Membership) -> QuerySet[Session]:
    """In the member's project. Only a lead is shown other people's."""
    sessions = failing().filter(project=member.project)
    return sessions if member.is_lead else sessions.filter(user=member.user_id)


def progress(session: Session) -> str:
    """Where the session stands, in a word or two."""
    if session.distilled_count >= session.event_count:
        return "Distilled"
    if session.lease and session.not_before and session.not_before > timezone.now():
        return "Distilling"
    if session.error:
        return "Failing" if session.attempts else "Waiting for the token cap"
    if session.is_read_again:
        return "To be read again"
    return "Waiting" if session.ended or session.arrived_at <= _idle_since() else "Not idle yet"


def retry(sessions: QuerySet[Session]) -> int:
    chosen = failing().filter(pk__in=sessions.values("pk"))
    return chosen.update(**RELEASED)


def retry_all() -> None:
    """After the model is changed, nothing should wait out the old one's failures or limits."""
    unfinished().filter(lease="").update(**RELEASED)
    wake_distiller()


@dataclass(frozen=True)
class Lease:
    session: Session  # as it was once claimed

    def renew(self, extra_seconds: float = 0) -> None:
        self._change(not_before=_lease_end() + timedelta(seconds=extra_seconds))

    def advance(self, cursor: int, *, by_model: bool = False) -> None:
        """Call this in the transaction that saves the candidates: both commit, or neither."""
        self._change(
            distilled_count=cursor,
            distilled_at=timezone.now(),
            read_without_model=self.session.read_without_model or not by_model,
            **RELEASED,
        )

    def fail(self, error: str, *, outage: bool = False, retry_after: float | None = None) -> None:
        """An outage is not this session's fault, so it never uses up the last attempt."""
        attempts = self.session.attempts
        wait = max(
            FIRST_BACK_OFF * 4 ** (attempts - 1),
            timedelta(seconds=min(retry_after or 0, LONGEST_WAIT.total_seconds())),
        )
        if outage:
            attempts = min(attempts, MOST_ATTEMPTS - 1)
        again = timezone.now() + min(wait, LONGEST_WAIT) if attempts < MOST_ATTEMPTS else None
        self._held().update(lease="", attempts=attempts, error=error, not_before=again)

    def model_failed(self, error: errors.ModelError) -> None:
        message = storable(redact(str(error)))
        if isinstance(error, errors.PlanUsedUp):
            wait = timedelta(seconds=error.retry_after) if error.retry_after else LONGEST_WAIT
            self.postpone(message, min(wait, LONGEST_PLAN_WAIT))
        else:
            self.fail(message, outage=_is_outage(error), retry_after=error.retry_after)

    def postpone(self, why: str, wait: timedelta) -> None:
        self._held().update(lease="", attempts=0, error=why, not_before=timezone.now() + wait)

    def _held(self) -> QuerySet[Session]:
        return Session.objects.filter(pk=self.session.pk, lease=self.session.lease)

    def _change(self, **fields: object) -> None:
        if not self._held().update(**fields):
            raise LeaseLost


def _is_outage(error: errors.ModelError) -> bool:
    """Whether every session would fail now, or this one's text may be the cause."""
    unreachable = isinstance(error, errors.Unavailable | errors.Denied)
    if not unreachable or isinstance(error, errors.TimedOut):
        return False
    if isinstance(error, errors.Unavailable) and error.status:
        return True
    # An unknown content filter fails like a wrong key. If the last call worked, blame the text.
    return not ledger.answered_before_last_call()


def claim_next(among: QuerySet[Session] | None = None) -> Lease | None:
    """Fresh sessions go first, then backfills, then those read again. Projects take turns."""
    while True:
        waiting = due() if among is None else due().filter(pk__in=among.values("pk"))
        unread = waiting.exclude(READ_AGAIN)
        chosen = _next(unread.filter(backfill=False)) or _next(unread) or _next_to_reread(waiting)
        if chosen is None:
            return None
        lease = secrets.token_hex(16)
        # Counted now, and with its error, because a worker that is killed reports nothing.
        if waiting.filter(pk=chosen).update(
            lease=lease, not_before=_lease_end(), attempts=F("attempts") + 1, error=STOPPED
        ) and (held := Session.objects.filter(pk=chosen, lease=lease).first()):
            return Lease(held)


def _next(waiting: QuerySet[Session]) -> int | None:
    """The oldest session of the project whose last turn was longest ago."""
    served = Session.objects.filter(project=OuterRef("pk"), distilled_at__isnull=False)
    projects = Project.objects.filter(pk__in=waiting.values("project")).annotate(
        turn=Subquery(served.order_by("-distilled_at").values("distilled_at")[:1])
    )
    turns = dict(projects.values_list("pk", "turn"))
    if not turns:
        return None
    project = min(turns, key=lambda pk: turns[pk] or _NEVER)
    oldest_first = waiting.filter(project=project).order_by("arrived_at", "pk")
    return oldest_first.values_list("pk", flat=True).first()


def _next_to_reread(waiting: QuerySet[Session]) -> int | None:
    newest = waiting.order_by("-arrived_at", "-pk").values_list("pk", flat=True).first()
    return newest if newest and ledger.has_spare_tokens() else None


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.MEMORY_LEASE_SECONDS)


def _idle_since() -> datetime:
    return timezone.now() - timedelta(seconds=settings.MEMORY_IDLE_SECONDS)
