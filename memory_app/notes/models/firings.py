from django.db import models

from memory_app.notes.models.notes import Note, Revision
from memory_app.teams.models import Project, User


class Firing(models.Model):
    """A tool call that a note's guard refused. Neither the call nor its session is recorded."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="firings")
    note = models.ForeignKey(Note, models.CASCADE, related_name="firings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    key = models.CharField(max_length=32)  # from the laptop, so that a repeated report counts once
    agent = models.CharField(max_length=50)
    pattern = models.CharField(max_length=300)
    overridden = models.BooleanField(default=False)  # the agent tried again, and was let through
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_firing_per_key")]

    def __str__(self) -> str:
        return f"{self.note} refused {self.pattern}"
