from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from memory_app.capture.models import Event, Session
from memory_app.notes.models.content import Content
from memory_app.notes.models.notes import Note, Revision
from memory_app.teams.ids import public_id
from memory_app.teams.models import Project, User

URGENT_RANK = 1000.0  # above anything that ranking gives


class Candidate(Content):
    """A proposed change awaiting review."""

    class Operation(models.TextChoices):
        ADD = "add"
        UPDATE = "update"
        SUPERSEDE = "supersede"
        RETIRE = "retire"
        SHARE = "share"

    # Such a card only quotes its note, and proposes no wording.
    QUOTING = (Operation.RETIRE, Operation.SHARE)

    class Source(models.TextChoices):
        DISTILLED = "distilled", "Distilled from a session"
        PROPOSED = "proposed", "Proposed"
        IMPORTED = "imported", "Adopted from a rule file"
        SUSPENSION = "suspension", "Suspended by a developer"
        CHECK = "check", "Proposed by memory check"
        COMMON = "common", "Approved in several projects"

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        MERGED = "merged"
        ROUTED = "routed"  # to a rule file, hook or skill
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"
        REPLACED = "replaced"  # by a later reversal, or a newer handoff
        LAPSED = "lapsed"

    class Hint(models.TextChoices):
        """How it stands to a live note or rule-file line, the most pressing first."""

        CONTRADICTION = "contradiction", "Contradiction"
        DUPLICATE = "duplicate", "Duplicate"
        REFINES = "refines", "Refines a note"
        DIFFERS = "differs", "May contradict"
        SIMILAR = "similar", "Similar to a note"

    public_id = public_id("c")
    project = models.ForeignKey(Project, models.CASCADE, related_name="candidates")
    operation = models.CharField(max_length=10, choices=Operation, default=Operation.ADD)
    target = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    distiller = models.CharField(max_length=100, blank=True)
    score = models.FloatField(default=0.5)
    author = models.ForeignKey(User, models.PROTECT, related_name="candidates")
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="candidates")
    # Of an agent's proposal: the MCP client's own id for its session, or "-" if it sent none.
    proposed_in = models.CharField(max_length=32, blank=True)
    needs_wording = models.BooleanField(default=False)
    warnings = models.JSONField(default=list, blank=True)  # sentences; none of them blocks
    explicit = models.BooleanField(default=False)  # somebody asked for it to be remembered
    created_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    status_reason = models.TextField(blank=True)
    note = models.ForeignKey(Note, models.SET_NULL, null=True, related_name="candidates")
    version = models.PositiveIntegerField(default=1)  # raised by any change of wording or status

    # Its place in the queue.
    rank = models.FloatField(default=0)
    leaning = models.FloatField(default=0)  # -1 to 1: how reviewers have treated cards like it
    hint = models.CharField(max_length=13, choices=Hint, blank=True)
    snoozed_until = models.DateTimeField(null=True)
    answered = models.BooleanField(default=False)  # by its author, to a reviewer's question
    owners = models.ManyToManyField(User, related_name="owned_candidates", blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(operation="add") | Q(target__isnull=False),
                name="a_change_has_a_target",
            )
        ]
        indexes = [
            # The last three fields let the desk count a long queue from the index alone.
            models.Index(
                fields=["project", "status", "-rank", "id", "snoozed_until", "kind", "operation"],
                name="queue_order",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("candidate", args=[self.project.slug, self.public_id])

    @property
    def is_pending(self) -> bool:
        return self.status == self.Status.PENDING

    @property
    def has_own_wording(self) -> bool:
        return self.operation not in self.QUOTING

    @property
    def target_note(self) -> Note | None:
        return self.target.note if self.target else None


class Evidence(models.Model):
    """Why we believe a statement. It copies what it quotes, and so outlives the event."""

    candidate = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="evidence")
    note = models.ForeignKey(Note, models.CASCADE, null=True, related_name="evidence")
    key = models.CharField(max_length=32)  # the same for the same words from the same place
    quote = models.TextField()
    excerpt = models.JSONField(default=list)  # the turns around it: role, text, perhaps author
    speaker = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Who wrote a review comment or commit. `speaker` is then only the person who uploaded it.
    author = models.CharField(max_length=100, blank=True)
    role = models.CharField(max_length=10, choices=Event.Role, blank=True)
    agent = models.CharField(max_length=50, blank=True)
    place = models.CharField(max_length=600, blank=True)  # outside a session: a link, or file:line
    at = models.DateTimeField()  # when it was said
    arrived_at = models.DateTimeField(default=timezone.now)
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="evidence")
    event = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["at", "id"]
        constraints = [
            models.UniqueConstraint(fields=["candidate", "key"], name="once_per_candidate"),
            models.UniqueConstraint(
                fields=["note", "key"], condition=Q(candidate=None), name="once_per_note"
            ),
            models.CheckConstraint(
                condition=Q(candidate__isnull=False) | Q(note__isnull=False),
                name="evidence_supports_something",
            ),
        ]

    def __str__(self) -> str:
        return self.quote

    @property
    def web_place(self) -> str:
        """Its place without the scheme, if that is a web address. Any other is shown as text."""
        scheme, _, rest = self.place.partition("://")
        return rest if scheme in ("http", "https") else ""

    @property
    def is_agents_word(self) -> bool:
        """An agent proposed it, and no session has shown a person saying these words."""
        return bool(self.agent) and not self.role


class Vouch(models.Model):
    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="vouches")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "user"], name="one_vouch")]

    def __str__(self) -> str:
        return f"{self.user} vouches for {self.candidate.public_id}"


class Comment(models.Model):
    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(max_length=2000)
    awaits_answer = models.BooleanField(default=False)  # a question to the candidate's author
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["at", "id"]

    def __str__(self) -> str:
        return self.text


class UnpublishedEdit(models.Model):
    """What one person typed into a card's editor. It outlasts a decision, in case of an undo."""

    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="unpublished_edits")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    texts = models.JSONField()  # by the name of the form's field

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "user"], name="one_edit")]

    def __str__(self) -> str:
        return f"{self.user}'s edit of {self.candidate.public_id}"


class Verdict(models.Model):
    """A model's judgement of two statements, by fingerprint. It outranks any guess from words."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    first = models.CharField(max_length=32)  # the one that was being judged
    second = models.CharField(max_length=32)
    label = models.CharField(max_length=13)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "first", "second"], name="one_verdict")
        ]

    def __str__(self) -> str:
        return self.label


class Assessment(models.Model):
    """A model's judgement of one statement, by fingerprint. Without one, it is yet to be judged."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=32)
    vague = models.BooleanField(default=False)
    high_risk = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "fingerprint"], name="one_assessment")
        ]

    def __str__(self) -> str:
        return self.fingerprint
