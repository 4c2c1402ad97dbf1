from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory_app.notes.models import Candidate, Note
from memory_app.teams.models import Project


class Likeness(models.Model):
    """What comparing found between a card and another card or a note, short of folding them."""

    class Label(models.TextChoices):
        DUPLICATE = "duplicate"
        CONTRADICTION = "contradiction"
        OUTDATED = "outdated"  # it contradicts a note whose words are newer

    card = models.ForeignKey(Candidate, models.CASCADE, related_name="likenesses")
    other = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="+")
    note = models.ForeignKey(Note, models.CASCADE, null=True, related_name="+")
    label = models.CharField(max_length=13, choices=Label)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(other=None) ^ Q(note=None), name="a_likeness_has_two_sides"
            )
        ]

    def __str__(self) -> str:
        return self.label


class ModelCall(models.Model):
    """One line of the ledger. It holds none of the text that was sent."""

    class Purpose(models.TextChoices):
        DISTILL = "distill", "Distilling"
        JUDGE = "judge", "Comparing"
        TEST = "test", "Test"

    at = models.DateTimeField(default=timezone.now, db_index=True)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    purpose = models.CharField(max_length=7, choices=Purpose)
    model = models.TextField()
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} with {self.model}"
