"""The append-only record: decisions, what each changed, and what was published."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory_app.notes.models.candidates import Candidate
from memory_app.notes.models.notes import Note, Revision
from memory_app.teams.ids import public_id
from memory_app.teams.models import Project, User


class Decision(models.Model):
    class Action(models.TextChoices):
        APPROVE = "approve", "approved"
        REJECT = "reject", "rejected"
        MERGE = "merge", "merged"
        SUPERSEDE = "supersede", "superseded"
        ROUTE = "route", "routed"
        SNOOZE = "snooze", "snoozed"
        WITHDRAW = "withdraw", "withdrew"
        WRITE = "write", "wrote"
        EDIT = "edit", "edited"
        ARCHIVE = "archive", "archived"
        RESTORE = "restore", "restored"
        CONFIRM = "confirm", "confirmed"
        PIN = "pin", "pinned"
        UNPIN = "unpin", "unpinned"
        PROMOTE = "promote", "promoted"
        DEMOTE = "demote", "demoted"
        SUSPEND = "suspend", "suspended"
        SHARE = "share", "shared"
        UNSHARE = "unshare", "stopped sharing"
        EXEMPT = "exempt", "recorded an exception to"
        LIFT = "lift", "lifted the exception to"
        ROLL_BACK = "roll_back", "rolled back"
        UNDO = "undo", "undid"

    public_id = public_id("d")
    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    actor = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    action = models.CharField(max_length=10, choices=Action)
    reason = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
    version = models.PositiveIntegerField()  # the project's publication once this was made
    # What it was mainly about. The changes list everything that it touched.
    candidate = models.ForeignKey(Candidate, models.RESTRICT, null=True, related_name="decisions")
    note = models.ForeignKey(Note, models.RESTRICT, null=True, related_name="decisions")
    undoes = models.OneToOneField("self", models.RESTRICT, null=True, related_name="undone_by")
    wrong = models.BooleanField(default=False)  # the note is withdrawn from sessions that got it

    class Meta:
        indexes = [
            models.Index(fields=["project", "at"]),
            models.Index(fields=["project", "version"]),
        ]

    def __str__(self) -> str:
        return f"{self.actor} {self.get_action_display()}"

    @property
    def undo_chain(self) -> list["Decision"]:
        """This decision, its undo, the undo of that, and so on."""
        chain = [self]
        while hasattr(chain[-1], "undone_by"):
            chain.append(chain[-1].undone_by)
        return chain

    @property
    def stands(self) -> bool:
        return len(self.undo_chain) % 2 == 1


class NoteChange(models.Model):
    """A note before and after a decision: enough to show its history, and to undo it."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="note_changes")
    note = models.ForeignKey(Note, models.CASCADE, related_name="changes")
    revision_before = models.ForeignKey(Revision, models.RESTRICT, null=True, related_name="+")
    status_before = models.CharField(max_length=10, choices=Note.Status, blank=True)
    status_reason_before = models.TextField(blank=True)
    successor_before = models.ForeignKey(Note, models.RESTRICT, null=True, related_name="+")
    confirmed_before = models.DateTimeField(null=True)
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+")
    status = models.CharField(max_length=10, choices=Note.Status)
    version = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.note}: {self.status}"

    @property
    def differences(self) -> list[tuple[str, str, str]]:
        """Field, old and new, for what changed apart from the statement."""
        return self.revision_before.differences(self.revision) if self.revision_before else []


class CandidateChange(models.Model):
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="candidate_changes")
    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="changes")
    status_before = models.CharField(max_length=10, choices=Candidate.Status)
    status_reason_before = models.TextField(blank=True)
    note_before = models.ForeignKey(Note, models.RESTRICT, null=True, related_name="+")
    snoozed_before = models.DateTimeField(null=True)
    status = models.CharField(max_length=10, choices=Candidate.Status)
    version = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.candidate.public_id}: {self.status}"


class ShareChange(models.Model):
    """Which revision of another's note a project had accepted, before and after a decision."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="share_changes")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    revision_before = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.note}: {'shared' if self.revision_id else 'not shared'}"


class PublicationQuerySet(models.QuerySet["Publication"]):
    def live(self) -> "PublicationQuerySet":
        return self.filter(to_version=None)

    def at(self, version: int) -> "PublicationQuerySet":
        return self.filter(
            Q(to_version=None) | Q(to_version__gt=version), from_version__lte=version
        )


class Publication(models.Model):
    """A revision is live in a project from one version up to, and not including, another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    note = models.ForeignKey(Note, models.CASCADE, related_name="publications")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="publications")
    from_version = models.PositiveIntegerField()
    to_version = models.PositiveIntegerField(null=True)

    objects = PublicationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["note", "project"], condition=Q(to_version=None), name="one_live_revision"
            )
        ]
        indexes = [
            models.Index(fields=["project", "from_version"]),
            models.Index(fields=["project", "to_version"]),
        ]

    def __str__(self) -> str:
        return f"{self.note} from version {self.from_version}"
