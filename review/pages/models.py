from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that was sent, and the answer that a repeat of it gets (see `repeats`)."""

    digest = models.CharField(max_length=64, primary_key=True)
    answer = models.BinaryField(null=True)  # encrypted; None while the work is under way
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Submission at {self.at}"
