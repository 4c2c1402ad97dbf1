"""What is recorded with each publication, so that its memory file can be drawn again as it was."""

from django.db import models

from memory_app.notes.models.notes import Note
from memory_app.teams.models import Project


class PublishedVersion(models.Model):
    """A project's settings and known conflicts. They hold from this version to the next row's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    at = models.DateTimeField()
    budget = models.PositiveIntegerField()
    default_branch = models.CharField(max_length=255)
    conflicts = models.JSONField(default=list, editable=False)  # as `known_conflicts` gives them

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number} of {self.project}"


class PublishedMarks(models.Model):
    """A note's marks, which order the file. They hold from this version to the note's next row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    version = models.PositiveIntegerField()
    note = models.ForeignKey(Note, models.CASCADE, related_name="+")
    confirmed_at = models.DateTimeField()
    people = models.PositiveIntegerField()
    helped = models.PositiveIntegerField()
    flagged = models.PositiveIntegerField()
    drift = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["project", "version"])]

    def __str__(self) -> str:
        return f"Marks of {self.note} at version {self.version}"
