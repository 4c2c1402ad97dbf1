"""Searching transcripts through the database's full-text index, with one meaning on both."""

import math
import re
import time
from dataclasses import dataclass

from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from memory_app.capture.models import Event
from memory_app.teams.models import Membership

MOST_WORDS = 12
AROUND = 120
MERGED_AT_ONCE = 500  # pages of the index, in one transaction
_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")  # the indexes cannot split these into words


@dataclass(frozen=True)
class TranscriptHit:
    event: Event
    text: str
    word: str  # the first that matched, as it is spelled there


def readable_events(member: Membership, *, own_only: bool = False) -> QuerySet[Event]:
    events = Event.objects.filter(project=member.project, erased=False, session__deleted=False)
    if member.is_lead and member.project.leads_read_transcripts and not own_only:
        return events
    own = events.filter(session__user=member.user_id)
    return own.filter(session__source="") if own_only else own


def find_passages(events: QuerySet[Event], query: str, limit: int) -> list[TranscriptHit]:
    """The newest events that hold every word, or a word that begins with it."""
    words = _WORD.findall(query)[:MOST_WORDS]
    if not words:
        return []
    if spaced := [word for word in words if not _UNSPACED.search(word)]:
        events = events.filter(_holds(spaced))
    for word in filter(_UNSPACED.search, words):
        events = events.filter(text__contains=word)
    newest = events.select_related("session__user", "session__project").order_by("-pk")[:limit]
    return [_passage(event, words) for event in newest]


def _holds(words: list[str]) -> RawSQL:
    if connection.vendor == "postgresql":
        sql = (
            "recall_words(capture_event.text || ' ' || capture_event.command)"
            " @@ to_tsquery('simple', recall_unaccented(%s))"
        )
        return RawSQL(sql, [" & ".join(f"{word}:*" for word in words)], BooleanField())
    sql = "capture_event.id IN (SELECT rowid FROM recall_event_words(%s))"
    return RawSQL(sql, [" ".join(f'"{word}"*' for word in words)], BooleanField())


def _passage(event: Event, words: list[str]) -> TranscriptHit:
    text = f"{event.command} {event.text}"
    found = re.search("|".join(map(re.escape, words)), text, re.IGNORECASE)
    start = max(found.start() - AROUND, 0) if found else 0
    end = start + 3 * AROUND
    shown = "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    return TranscriptHit(event, shown, found[0] if found else "")


def compact_index(deadline: float = math.inf) -> bool:
    """SQLite keeps an erased text's words in the index file until its segments are merged.

    False if `time.monotonic()` passed the deadline first.
    """
    if connection.vendor != "sqlite":
        return True
    merge = "INSERT INTO recall_event_words (recall_event_words, rank) VALUES ('merge', %s)"
    pages = -MERGED_AT_ONCE  # a negative number begins to merge them all, a positive one goes on
    with connection.cursor() as cursor:
        while time.monotonic() < deadline:
            before = connection.connection.total_changes
            cursor.execute(merge, [pages])
            if connection.connection.total_changes - before < 2:
                return True
            pages = MERGED_AT_ONCE
    return False
