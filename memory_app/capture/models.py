from datetime import datetime
from typing import cast

from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from memory_app.teams.ids import public_id
from memory_app.teams.models import Project, User
from memory_app.transcripts import events as transcript


class Session(models.Model):
    """One conversation with an agent. Its row is also its place in the distilling queue."""

    class Source(models.TextChoices):
        """What `memory learn` sent, when this is no conversation. It is read in the same way."""

        REVIEWS = "reviews", "Review threads"
        HISTORY = "history", "Commits"
        DOCS = "docs", "Documents"

    public_id = public_id("s")
    project = models.ForeignKey(Project, models.CASCADE, related_name="sessions")
    user = models.ForeignKey(User, models.PROTECT, related_name="sessions")
    agent = models.CharField(max_length=50)
    source = models.CharField(max_length=7, choices=Source, blank=True)
    external_id = models.CharField(max_length=200)
    branch = models.CharField(max_length=255, blank=True)
    ended = models.BooleanField(default=False)
    backfill = models.BooleanField(default=False)
    # Its developer deleted it or kept it out. The row stays, so that no upload revives it.
    deleted = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    arrived_at = models.DateTimeField(default=timezone.now)  # of the newest event
    event_count = models.PositiveIntegerField(default=0)

    distilled_count = models.PositiveIntegerField(default=0)  # the cursor, in arrival order
    distilled_at = models.DateTimeField(null=True, db_index=True)  # when it last advanced
    read_without_model = models.BooleanField(default=False)  # in whole or in part
    reread_until = models.PositiveIntegerField(default=0)  # the cursor before it was last set back
    held_back = models.PositiveIntegerField(default=0)  # lessons past the limit on its cards
    lease = models.CharField(max_length=32, blank=True)
    not_before = models.DateTimeField(null=True)  # the end of a lease, or of a back-off
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "user", "agent", "external_id"], name="one_session_per_id"
            )
        ]
        indexes = [
            models.Index(
                fields=["arrived_at"],
                condition=Q(distilled_count__lt=F("event_count")),
                name="sessions_to_distill",
            ),
            models.Index(fields=["project", "distilled_at"]),
        ]

    def __str__(self) -> str:
        return self.public_id

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.project.slug, self.public_id])

    @property
    def is_read_again(self) -> bool:
        return self.distilled_count < self.reread_until

    def last_active(self) -> datetime:
        """By the session's own clock where it has one, and never later than its arrival."""
        times = self.events.exclude(at=None).order_by("position").values_list("at", flat=True)
        return min(times.last() or self.arrived_at, self.arrived_at)


class Event(models.Model):
    """One step in a session. An erased event keeps its ids, so that backfill cannot revive it."""

    class Role(models.TextChoices):
        HUMAN = "human"
        ASSISTANT = "assistant"
        TOOL = "tool"

    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    position = models.PositiveIntegerField()  # in arrival order, from 1
    external_id = models.CharField(max_length=200)
    origin = models.CharField(max_length=200, blank=True)
    role = models.CharField(max_length=10, choices=Role)
    text = models.TextField(blank=True)
    at = models.DateTimeField(null=True)
    tool = models.CharField(max_length=200, blank=True)
    command = models.TextField(blank=True)
    ok = models.BooleanField(null=True)
    paths = models.JSONField(default=list)
    signal = models.CharField(max_length=12, blank=True)
    # From `memory learn`: {"author", "link"}, and for a decision record "decision" and "replaces".
    byline = models.JSONField(null=True)
    arrived_at = models.DateTimeField(default=timezone.now)
    erased = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "position"], name="one_event_per_position"),
            models.UniqueConstraint(fields=["session", "external_id"], name="one_event_per_id"),
            models.UniqueConstraint(
                fields=["project", "origin"], condition=~Q(origin=""), name="one_event_per_origin"
            ),
        ]
        indexes = [
            models.Index(fields=["arrived_at"], condition=Q(erased=False), name="events_to_expire")
        ]

    def __str__(self) -> str:
        return f"{self.role} event {self.position}"

    @property
    def author(self) -> str:
        """Who wrote a post of `memory learn`, or else its document. Empty in a conversation."""
        byline: dict[str, str] = self.byline or {}
        return byline.get("author") or byline.get("link", "")

    def as_read(self) -> transcript.Event:
        """The event as a reader gave it, which is how distillers take it."""
        return transcript.Event(
            id=self.external_id,
            role=cast("transcript.Role", self.role),
            text=self.text,
            at=self.at.isoformat() if self.at else None,
            origin=self.origin,
            tool=self.tool,
            command=self.command,
            ok=self.ok,
            paths=tuple(self.paths),
            signal=cast("transcript.Signal", self.signal),
        )
