from datetime import timedelta

from django.db import models
from django.utils import timezone

from memory_app.teams.models import User

# A worker is silent for as long as one task takes, and a call to an LLM may take minutes.
SILENT_AFTER = timedelta(minutes=5)


class Heartbeat(models.Model):
    """When a background process last did its job."""

    class Process(models.TextChoices):
        WORKER = "worker"
        BEAT = "beat"

    process = models.CharField(max_length=10, choices=Process)
    host = models.CharField(max_length=255)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["process", "host"], name="one_heartbeat")]

    def __str__(self) -> str:
        return f"{self.process} on {self.host}"

    @property
    def is_recent(self) -> bool:
        """One from the future was given before the clock was set back, and proves nothing."""
        return abs(timezone.now() - self.at) < SILENT_AFTER


class Purge(models.Model):
    """A leaked string was erased. Nothing here tells what it was."""

    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    by_command = models.BooleanField(default=False)  # then the operator named the actor
    at = models.DateTimeField(default=timezone.now)
    rows = models.JSONField(default=dict, editable=False)  # how many, by table

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Purge by {self.actor}"

    @property
    def total(self) -> int:
        return sum(self.rows.values())
