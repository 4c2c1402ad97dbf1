from django.db import models


class Digest(models.Model):
    """A day's digest for one recipient. Whoever creates the row sends it, so it is sent once."""

    day = models.DateField()
    recipient = models.CharField(max_length=40)  # "user 7", or "webhook" and a project's id

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "recipient"], name="one_digest")]

    def __str__(self) -> str:
        return f"{self.recipient} on {self.day}"
