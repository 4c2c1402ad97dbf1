from django.db import models

from memory_app.notes.models import Candidate, Note


class Comparison(models.Model):
    """A project's note has been compared with other projects' notes. Without one, it is to do."""

    note = models.OneToOneField(Note, models.CASCADE, related_name="+")
    fingerprint = models.CharField(max_length=32)  # of its statement at the time
    # The organisation's card for this lesson, if enough projects had approved it.
    card = models.ForeignKey(Candidate, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Comparison of {self.note}"
