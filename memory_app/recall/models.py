from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.models import Decision, Note, Reference, Revision
from memory_app.teams.models import Project, User


class StoredVector(models.Model):
    """A text's embedding, so that no process computes it twice."""

    model = models.CharField(max_length=100)
    digest = models.CharField(max_length=32)  # of the text
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "digest"], name="one_vector")]

    def __str__(self) -> str:
        return self.digest


class Reset(models.Model):
    """A new row makes every process drop what it has cached."""

    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Reset at {self.at}"


class Conflict(models.Model):
    """A note contradicts another, or a reference. It lapses if either is reworded or rescoped."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    other = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    reference = models.ForeignKey(Reference, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(other=None) ^ Q(reference=None), name="a_conflict_has_two_sides"
            )
        ]

    def __str__(self) -> str:
        return f"{self.revision} / {self.other or self.reference}"


class Moment(models.TextChoices):
    START = "start", "Session start"
    PROMPT = "prompt", "Prompt"
    TOUCH = "touch", "File touched"
    FAILURE = "failure", "Failed command"
    NOTICES = "notices", "Notices"
    SEARCH = "search", "Search"


class Reason(models.TextChoices):
    """Why a note was sent."""

    RULE = "rule", "A rule is always sent"
    PINNED = "pin", "A pinned note is always sent"
    HANDOFF = "handoff", "The latest handoff"
    ALL_FIT = "all", "Everything in scope fitted the budget"
    STANDING = "standing", "Among the best by confidence, feedback and age"
    ANY_TASK = "any", "It bears on any task"
    PATH = "path", "It is about the paths being worked on"
    TASK = "task", "It fits the task"
    ERROR = "error", "It fits the error of a failed command"
    ASKED = "asked", "The agent searched for it"


class Receipt(models.Model):
    """What one request was given. It is a single row, and holds none of the session's words."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="receipts", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    agent = models.CharField(max_length=50, blank=True)
    session = models.CharField(max_length=200, blank=True)  # the agent's own id for it
    sub_agent = models.CharField(max_length=200, blank=True)  # which has a context of its own
    request = models.CharField(max_length=32, blank=True)  # the hook's id, to report a lost answer
    branch = models.CharField(max_length=255, blank=True)
    moment = models.CharField(max_length=7, choices=Moment)
    at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField()
    # These two name revisions, best first, as in "n-7k2m9xq4.2 n-0b3c8d1e.1".
    served = models.TextField(blank=True)
    cut = models.TextField(blank=True)  # the first few of those left out
    reasons = models.TextField(blank=True)  # a `Reason` for each one served, as in "rule task"
    # The notes' own globs that the session's paths matched. Null if paths ruled nothing out.
    globs = models.JSONField(null=True, blank=True)
    left_out = models.PositiveIntegerField(default=0)
    header = models.TextField(blank=True)
    footer = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["project", "user", "session"])]

    def __str__(self) -> str:
        return f"Receipt {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("receipt", args=[self.project.slug, self.pk])

    @property
    def note_ids(self) -> list[str]:
        return [name.partition(".")[0] for name in self.served.split()]


class ServedOnce(models.Model):
    """What is left of pruned receipts: this note has reached an agent."""

    note = models.OneToOneField(Note, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.note)


class Told(models.Model):
    """A session has been told of a note that was withdrawn at this version."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    note = models.ForeignKey(Note, models.CASCADE, related_name="+", db_index=False)
    version = models.PositiveIntegerField()
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    session = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["note", "project", "version", "user", "session"], name="told_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.user} was told of {self.note}"


class Feedback(models.Model):
    class Verdict(models.TextChoices):
        HELPED = "helped"
        WRONG = "wrong"

    note = models.ForeignKey(Note, models.CASCADE, related_name="feedback", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=6, choices=Verdict)
    comment = models.TextField(max_length=1000, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["note", "user"], name="one_feedback")]

    def __str__(self) -> str:
        return f"{self.user}: {self.note} {self.verdict}"


class Entity(models.Model):
    """A file, symbol, service, package or script that a revision mentions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="entities")
    kind = models.CharField(max_length=10)
    key = models.CharField(max_length=300)  # the same for every spelling
    name = models.CharField(max_length=300)  # as written
    leaf = models.CharField(max_length=300)  # the key, less a file's folders

    class Meta:
        indexes = [models.Index(fields=["project", "leaf"])]

    def __str__(self) -> str:
        return self.name


class EntityCursor(models.Model):
    """The last of a project's revisions that has been read for entities."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    position = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.project} up to {self.position}"


class CoveredByRuleFile(models.Model):
    """A reviewer routed a note to a rule file, and the line is there, so it is not served twice.

    Only a person's decision may change a note, so this is a filter at read time, like expiry. It
    ends with the line, the note's wording or the decision.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="covered_by")
    reference = models.ForeignKey(Reference, models.CASCADE, related_name="+")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")

    class Meta:
        db_table = "recall_givenway"

    def __str__(self) -> str:
        return f"{self.revision.note} is covered by {self.reference}"


class Phrases(models.Model):
    """Tasks in which a note applies, as a language model words them.

    They are searched and never served, so they need no decision. They lapse if the note is
    reworded.
    """

    note = models.OneToOneField(Note, models.CASCADE, related_name="phrases")
    fingerprint = models.CharField(max_length=32)  # of the statement that the model read
    phrases = models.JSONField(default=list)
    any_task = models.BooleanField(default=False)  # nearly every session needs the note

    def __str__(self) -> str:
        return f"Phrases of {self.note}"
