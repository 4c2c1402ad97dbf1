from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.models.content import TOPIC_LIMIT, Content, Delivery, Kind
from memory_app.teams.ids import public_id
from memory_app.teams.models import Project, User


class Note(models.Model):
    """An approved statement under a stable id. Its wording is in `revision`."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        SUSPENDED = "suspended"  # by a developer, until a lead archives or restores it
        SUPERSEDED = "superseded"
        ARCHIVED = "archived"

    public_id = public_id("n")
    project = models.ForeignKey(Project, models.CASCADE, related_name="notes")
    created_at = models.DateTimeField(default=timezone.now)

    # Only decisions write these.
    revision = models.OneToOneField("Revision", models.RESTRICT, related_name="current_of")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    status_reason = models.TextField(blank=True)
    successor = models.ForeignKey("self", models.RESTRICT, null=True, related_name="predecessors")
    confirmed_at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField(default=0)
    # Copies of the revision's, so that an index can allow one active note to a topic and scope.
    topic = models.CharField(max_length=TOPIC_LIMIT)
    scope_key = models.CharField(max_length=32)

    # Marks, which sit outside revisions and affect only order. Whoever writes one
    # also sets `marked_at`, which tells each process to refresh its cached copy.
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="owned_notes")
    people = models.PositiveIntegerField(default=0)  # how many have said it
    helped = models.PositiveIntegerField(default=0)
    flagged = models.PositiveIntegerField(default=0)
    drift = models.TextField(blank=True)  # what `memory check` could not find
    renamed = models.JSONField(default=dict)  # the new names of those that only moved
    marked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "topic", "scope_key"],
                condition=Q(status="active"),
                name="one_active_note_per_topic_and_scope",
            ),
            models.CheckConstraint(
                condition=~Q(status="superseded") | Q(successor__isnull=False),
                name="superseded_has_successor",
            ),
        ]
        indexes = [models.Index(fields=["project", "marked_at"])]

    def __str__(self) -> str:
        return self.public_id

    def get_absolute_url(self) -> str:
        return reverse("note", args=[self.project.slug, self.public_id])

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.ACTIVE

    @property
    def is_live(self) -> bool:
        return self.is_active and not self.revision.expired


class Revision(Content):
    """Every served field of a note, at one moment. Only a purge ever alters one."""

    # Null only inside the decision that creates the note, since each refers to the other.
    note = models.ForeignKey(Note, models.CASCADE, null=True, related_name="revisions")
    number = models.PositiveIntegerField()
    decision = models.ForeignKey("Decision", models.RESTRICT, related_name="revisions")
    delivery = models.CharField(max_length=6, choices=Delivery, default=Delivery.NOTE)
    pinned = models.BooleanField(default=False)
    risk_overruled = models.BooleanField(default=False)  # a lead judged the flag mistaken
    unverified = models.BooleanField(default=False)  # served with "needs verification"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["note", "number"], name="one_revision_per_number"),
            models.CheckConstraint(
                condition=Q(risk="") | Q(delivery="rule"), name="high_risk_only_as_a_rule"
            ),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError("A revision is immutable; a decision makes a new one.")
        super().save(*args, **kwargs)

    @property
    def is_rule(self) -> bool:
        return self.delivery == Delivery.RULE

    @property
    def always_served(self) -> bool:
        return self.is_rule or self.pinned

    @property
    def particulars(self) -> dict[str, str]:
        return super().particulars | {
            "standing": "pinned" if self.pinned else self.get_delivery_display().lower(),
            "label": "needs verification" if self.unverified else "",
        }

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


def not_expired(at: datetime | None = None) -> Q:
    """A filter for rows that have a `revision`, such as notes and publications. By default, now."""
    return Q(revision__expires_at=None) | Q(revision__expires_at__gt=at or timezone.now())


def live_lessons(notes: models.QuerySet[Note]) -> models.QuerySet[Note]:
    """Those that are active, have not expired and are no handoffs."""
    notes = notes.filter(not_expired(), status=Note.Status.ACTIVE)
    return notes.exclude(revision__kind=Kind.HANDOFF).select_related("revision")


class Share(models.Model):
    """Another project's acceptance of a note, in the wording of one revision."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="shares")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "project"], name="one_share")]

    def __str__(self) -> str:
        return f"{self.note} in {self.project}"


class Link(models.Model):
    class Relation(models.TextChoices):
        CAUSED_BY = "caused_by", "was caused by"
        DEPENDS_ON = "depends_on", "depends on"
        BOTH_HOLD = "both_hold", "holds alongside"  # a reviewer overruled a contradiction

    source = models.ForeignKey(Note, models.CASCADE, related_name="links")
    target = models.ForeignKey(Note, models.CASCADE, related_name="backlinks")
    relation = models.CharField(max_length=10, choices=Relation)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "target", "relation"], name="one_link")
        ]

    def __str__(self) -> str:
        return f"{self.source} {self.get_relation_display()} {self.target}"


class Reference(models.Model):
    """A line of the repository's own rule files: compared against, and never served again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="references")
    file = models.CharField(max_length=500)
    line = models.PositiveIntegerField()
    heading = models.TextField(blank=True)
    statement = models.TextField()
    paths = models.JSONField(default=list)
    fingerprint = models.CharField(max_length=32)

    class Meta:
        ordering = ["file", "line"]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"
