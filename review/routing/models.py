from django.db import models
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.models import Decision, Reference, Revision
from memory_app.teams.ids import public_id
from memory_app.teams.models import Project, User


class OpenItem(models.Model):
    """Something that a reviewer decided should be in the repository."""

    class Destination(models.TextChoices):
        LINE = "line", "A line in a rule file"
        HOOK = "hook", "A hook or lint rule"  # only by an older form; today's gives a guard
        SKILL = "skill", "A skill"

    class Status(models.TextChoices):
        OPEN = "open"
        LANDED = "landed", "In the repository"
        DONE = "done"
        DROPPED = "dropped"
        UNDONE = "undone"

    public_id = public_id("o")
    project = models.ForeignKey(Project, models.CASCADE, related_name="open_items")
    decision = models.OneToOneField(Decision, models.CASCADE, related_name="open_item")
    destination = models.CharField(max_length=5, choices=Destination)
    file = models.CharField(max_length=500)
    # The wording that was routed. A card that is not served meanwhile makes no revision.
    statement = models.TextField()
    reason = models.TextField(blank=True)
    paths = models.JSONField(default=list)
    served = models.ForeignKey(Revision, models.SET_NULL, null=True, related_name="open_items")
    created_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=7, choices=Status, default=Status.OPEN)
    reference = models.ForeignKey(Reference, models.SET_NULL, null=True, related_name="+")
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.public_id

    def get_absolute_url(self) -> str:
        return reverse("open-item", args=[self.project.slug, self.public_id])

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.OPEN

    @property
    def is_line(self) -> bool:
        return self.destination == self.Destination.LINE
