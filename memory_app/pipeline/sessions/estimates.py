"""How many tokens a model will take to read sessions, without calling one."""

import math
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.distill.chunks import size, split
from memory_app.distill.llm.backend import CHUNK_CHARACTERS
from memory_app.distill.llm.instructions import INSTRUCTIONS
from memory_app.distill.llm.prompt import Lessons
from memory_app.distill.llm.selection import selected, worth_a_call
from memory_app.teams.models import Membership, Role, User
from memory_app.text.strings import estimate_tokens

SAMPLE_SESSIONS, SAMPLE_EVENTS = 20, 1000
TOKENS_BESIDE = 1200  # in each call: the nearest notes, earlier turns, and the answer
# Until there are sessions to measure: the mean of this estimate over 36 public transcripts.
ASSUMED_TOKENS = 6300
ASSUMED_SESSIONS_EACH = 4  # for each developer, in a day
WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Estimate:
    session_tokens: int
    sessions_a_day: int
    tokens_measured: bool  # on this installation's sessions
    sessions_counted: bool

    @property
    def day_tokens(self) -> int:
        return self.session_tokens * self.sessions_a_day

    @property
    def over_cap(self) -> bool:
        return self.day_tokens > settings.MEMORY_LLM_DAILY_TOKENS


def typical_use(only_for: User | None = None) -> Estimate:
    sessions = Session.objects.filter(deleted=False, event_count__gt=0, source="")
    developers = Membership.objects.filter(user__is_bot=False).exclude(role=Role.VIEWER)
    if only_for:
        sessions, developers = sessions.filter(user=only_for), developers.filter(user=only_for)
    sample = _sample(sessions)
    tokens = sum(map(_tokens, sample)) / len(sample) if sample else 0
    this_week = sessions.filter(backfill=False, created_at__gte=timezone.now() - WEEK)
    days = len(this_week.dates("created_at", "day"))
    people = developers.values("user").distinct().count()
    a_day = this_week.count() / days if days else max(people, 1) * ASSUMED_SESSIONS_EACH
    return Estimate(
        _rounded(tokens or ASSUMED_TOKENS),
        math.ceil(a_day),
        bool(tokens),
        sessions_counted=days > 0,
    )


def tokens_to_read(sessions: QuerySet[Session]) -> int:
    """Measured on the newest, and scaled up by the number of events."""
    sample = _sample(sessions)
    if not sample:
        return 0
    events = sessions.aggregate(all=Sum("event_count"))["all"]
    return _rounded(sum(map(_tokens, sample)) * events / sum(s.event_count for s in sample))


def tokens_for_sources(characters: int) -> int:
    """For what `memory learn` would send, all of which is read."""
    calls = math.ceil(characters / CHUNK_CHARACTERS)
    return _rounded(calls * _tokens_of_a_call() + characters / 4)


def _sample(sessions: QuerySet[Session]) -> list[Session]:
    return list(sessions.order_by("-pk")[:SAMPLE_SESSIONS])


def _tokens(session: Session) -> float:
    rows = session.events.filter(erased=False).order_by("position")[:SAMPLE_EVENTS]
    parts = filter(worth_a_call, split(selected([row.as_read() for row in rows]), CHUNK_CHARACTERS))
    tokens = sum(_tokens_of_a_call() + sum(map(size, part)) / 4 for part in parts)
    return tokens * max(session.event_count / SAMPLE_EVENTS, 1)


@cache
def _tokens_of_a_call() -> int:
    return estimate_tokens(INSTRUCTIONS + Lessons.described()) + TOKENS_BESIDE


def _rounded(tokens: float) -> int:
    """To two digits, since more would claim a precision that an estimate lacks."""
    return int(float(f"{tokens:.2g}"))
