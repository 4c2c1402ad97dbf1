from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.models import Decision, Note, Reference, Revision
from memory_app.teams.ids import public_id
from memory_app.teams.models import Project, User


class Gathering(models.Model):
    """When a project's findings were last gathered, and the lease of the worker that is at it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    requested_at = models.DateTimeField(null=True)
    leased_until = models.DateTimeField(null=True)
    gathered_at = models.DateTimeField(null=True)  # when the last complete gathering began
    references = models.CharField(max_length=32, blank=True)  # see `_compared_with_digest`
    caught_up_at = models.DateTimeField(null=True)  # notes marked since then have not been seen

    def __str__(self) -> str:
        return f"Gathering in {self.project}"


class FindingQuerySet(models.QuerySet["Finding"]):
    def open(self) -> "FindingQuerySet":
        return self.filter(status=Finding.Status.OPEN)

    def about(self, notes: object) -> "FindingQuerySet":
        return self.filter(Q(note__in=notes) | Q(other__in=notes))

    def with_notes(self) -> "FindingQuerySet":
        return self.select_related("project", "note__revision", "other__revision", "reference")

    def by_urgency(self) -> "FindingQuerySet":
        places = [models.When(kind=kind, then=place) for place, kind in enumerate(Finding.Kind)]
        return self.order_by(models.Case(*places), "pk")


class Finding(models.Model):
    """Something noticed about live notes. It changes nothing until a person decides."""

    class Kind(models.TextChoices):  # the most urgent first
        WRONG = "wrong", "Flagged as wrong"
        CONTRADICTION = "contradiction", "Contradiction"
        RISKY = "risky", "High risk"
        DRIFT = "drift", "Drift from the code"
        OVERRIDDEN = "overridden", "Guard is overridden"
        DUPLICATE = "duplicate", "Duplicate"
        OVERLAP = "overlap", "Already in a rule file"
        OVER_BUDGET = "over_budget", "Over budget"
        VAGUE = "vague", "Vague"
        LONG_LIVED = "long_lived", "Long-lived"
        NEVER_SERVED = "never_served", "Never served"
        DUE = "due", "Due for review"

    class Status(models.TextChoices):
        OPEN = "open"
        FIXED = "fixed"
        DISMISSED = "dismissed"
        LAPSED = "lapsed"  # its notes changed; it reopens if they change back
        CLEARED = "cleared"  # a later gathering did not find it

    public_id = public_id("f")
    project = models.ForeignKey(Project, models.CASCADE, related_name="findings")
    kind = models.CharField(max_length=13, choices=Kind)
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    other = models.ForeignKey(Note, models.CASCADE, null=True, related_name="+")
    reference = models.ForeignKey(Reference, models.SET_NULL, null=True, related_name="+")
    # The other side, if that is a shared note or a rule of the organisation, as it is served here.
    shared = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    key = models.CharField(max_length=32)  # a digest of what it rests on, as `key_of` has it
    drift = models.TextField(blank=True)  # the mark that a mend cleared, for an undo to put back
    # A likeness of words suggested it, and neither a fact nor a model. It withholds no note.
    guessed = models.BooleanField(default=True)
    raised_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    settled_at = models.DateTimeField(null=True)
    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")
    reason = models.TextField(blank=True)  # for dismissing it

    objects = FindingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_finding")]
        indexes = [models.Index(fields=["project", "status", "kind"])]

    def __str__(self) -> str:
        return self.public_id

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.project.slug, self.public_id])

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def is_urgent(self) -> bool:
        return self.kind in URGENT

    @property
    def notes(self) -> list[Note]:
        return [self.note, self.other] if self.other else [self.note]


URGENT = (Finding.Kind.WRONG, Finding.Kind.CONTRADICTION, Finding.Kind.RISKY, Finding.Kind.DRIFT)


class GroomingSession(models.Model):
    public_id = public_id("g")
    project = models.ForeignKey(Project, models.CASCADE, related_name="grooming_sessions")
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    paused_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    tokens_before = models.PositiveIntegerField()
    tokens_after = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(finished_at=None), name="one_unfinished_session"
            )
        ]

    def __str__(self) -> str:
        return self.public_id

    def get_absolute_url(self) -> str:
        return reverse("grooming-session", args=[self.project.slug, self.public_id])


class Step(models.Model):
    """A finding's place in a session. It follows the finding until the session is finished."""

    session = models.ForeignKey(GroomingSession, models.CASCADE, related_name="steps")
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="steps")
    area = models.CharField(max_length=100)
    skipped = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Finding.Status, default=Finding.Status.OPEN)
    reason = models.TextField(blank=True)  # for dismissing it
    # The note's wording when the session finished.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.finding} in {self.session}"

    def get_absolute_url(self) -> str:
        return f"{self.session.get_absolute_url()}{self.finding.public_id}/"

    @property
    def statement(self) -> str:
        return (self.revision or self.finding.note.revision).statement

    @property
    def waits(self) -> bool:
        return self.status == Finding.Status.OPEN and not self.skipped

    @property
    def outcome(self) -> str:
        if self.status == Finding.Status.OPEN:
            return "Left for later" if self.skipped else ""
        return {"fixed": "Fixed", "dismissed": "Dismissed"}.get(self.status, "No longer applies")
