"""The fields that a candidate proposes and a revision holds."""

import hashlib
import json
from datetime import datetime
from typing import Any

from django.db import models

from memory_app.common.globs import overlap
from memory_app.common.guards import GUARD_LISTS
from memory_app.teams.models import User

STATEMENT_LIMIT = 2000
REASON_LIMIT = 1000
TOPIC_LIMIT = 100
LINK_LIMIT = 500
BRANCH_LIMIT = 255
END_CONDITION_LIMIT = 300
HANDOFF_PARTS = {
    "files": "Files changed",
    "open_items": "Open",
    "done_items": "Done",
    "verified": "Verified",
    "pick_up": "Pick up at",
}


class Kind(models.TextChoices):
    INVARIANT = "invariant"
    DECISION = "decision"
    FACT = "fact"
    ENVIRONMENT = "environment"
    REJECTED = "rejected", "Rejected approach"
    INCIDENT = "incident"
    COMMITMENT = "commitment"
    HANDOFF = "handoff"
    WORKAROUND = "workaround"


class Delivery(models.TextChoices):
    NOTE = "note", "Note"
    RULE = "rule", "Rule"
    SEARCH = "search", "Search only"


class Confidence(models.IntegerChoices):
    LOW = 1
    MEDIUM = 2
    HIGH = 3


class Content(models.Model):
    """The one list of a note's fields. The editor, history, export and erasure all read it."""

    statement = models.TextField(max_length=STATEMENT_LIMIT)
    reason = models.TextField("why", max_length=REASON_LIMIT, blank=True)
    kind = models.CharField(max_length=12, choices=Kind)
    topic = models.CharField(
        max_length=TOPIC_LIMIT, help_text="Narrow, as in testing/redis-needed."
    )
    applies_when = models.JSONField(
        default=list, blank=True, help_text="Phrases that search also finds it by."
    )
    link = models.URLField(
        max_length=LINK_LIMIT, blank=True, help_text="A task, pull request or commit."
    )
    confidence = models.PositiveSmallIntegerField(choices=Confidence, default=Confidence.LOW)
    # The area in which the text loosens something, such as "releases".
    risk = models.CharField(max_length=30, blank=True, editable=False)
    # A model found it high-risk. That outlasts any edit, since the patterns cannot check it again.
    judged_risky = models.BooleanField(default=False, editable=False)
    fingerprint = models.CharField(max_length=32, db_index=True, editable=False)  # of the statement

    # The scope.
    paths = models.JSONField(
        "where it applies",
        default=list,
        blank=True,
        help_text="Folders, files or patterns like src/**/*.sql, between commas.",
    )
    branch = models.CharField(
        max_length=BRANCH_LIMIT, blank=True, help_text="Empty for every branch."
    )
    developer = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")

    # The end: an expiry, or a condition with a review date. Approval fills in the defaults.
    expires_at = models.DateTimeField("expires", null=True, blank=True)
    end_condition = models.CharField("ends when", max_length=END_CONDITION_LIMIT, blank=True)
    review_on = models.DateField(null=True, blank=True)

    # What an agent's tool call is refused for, in the shape of `common.guards`. Empty for most.
    guard = models.JSONField(default=dict, blank=True)

    # A handoff's lists of text, under HANDOFF_PARTS. The statement is its objective.
    handoff = models.JSONField(default=dict, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.statement

    @staticmethod
    def editable_fields() -> "list[models.Field[Any, Any]]":
        """Those that a person or a proposal may set. The others are worked out from these."""
        return [field for field in Content._meta.fields if field.editable]

    @property
    def as_texts(self) -> dict[str, str]:
        """Each editable field as one line, by name."""
        fields = self.editable_fields()
        texts = {field.name: _as_text(getattr(self, field.name)) for field in fields}
        return texts | {
            "confidence": self.get_confidence_display().lower(),
            "handoff": _parts_as_text(self.handoff_parts),
            "guard": _parts_as_text(self.guard_parts) + " Strict." * bool(self.guard.get("strict")),
        }

    @property
    def particulars(self) -> dict[str, str]:
        """Every field but the statement, by label, for showing what a change does."""
        texts = self.as_texts
        texts["paths"] = texts["paths"] or "whole project"
        texts["branch"] = texts["branch"] or "every branch"
        texts["developer"] = texts["developer"] or "everyone"
        others = (field for field in self.editable_fields() if field.name != "statement")
        return {str(field.verbose_name): texts[field.name] for field in others}

    def differences(self, other: "Content") -> list[tuple[str, str, str]]:
        """Label, this value and the other's, for the particulars in which they differ."""
        mine, theirs = self.particulars, other.particulars
        shared = (label for label in mine if label in theirs)
        return [(name, mine[name], theirs[name]) for name in shared if mine[name] != theirs[name]]

    @property
    def area(self) -> str:
        return self.topic.partition("/")[0]

    @property
    def guard_parts(self) -> list[tuple[str, list[str]]]:
        parts = ((label, self.guard.get(name)) for name, label in GUARD_LISTS.items())
        return [(label, patterns) for label, patterns in parts if patterns]

    @property
    def handoff_parts(self) -> list[tuple[str, list[str]]]:
        parts = ((label, self.handoff.get(part)) for part, label in HANDOFF_PARTS.items())
        return [(label, items) for label, items in parts if items]

    @property
    def handoff_items(self) -> list[str]:
        """Those that can be ticked off."""
        return [*self.handoff.get("open_items", ()), *self.handoff.get("done_items", ())]

    @property
    def served_texts(self) -> list[str]:
        """All the prose of this content that an agent can come to read."""
        # In our own order, because PostgreSQL does not keep that of a JSON object's keys.
        parts = [text for part in HANDOFF_PARTS for text in self.handoff.get(part, ())]
        texts = [self.statement, self.reason, self.end_condition, *self.applies_when, *parts]
        return [text for text in texts if text]

    @property
    def scope_key(self) -> str:
        scope = json.dumps([sorted(self.paths), self.branch, self.developer_id])
        return hashlib.sha256(scope.encode()).hexdigest()[:32]

    def overlaps(self, other: "Content") -> bool:
        """Could both be served to one session, about one file?"""
        if self.branch and other.branch and self.branch != other.branch:
            return False
        if self.developer_id and other.developer_id and self.developer_id != other.developer_id:
            return False
        return self.reaches(other.paths)

    def covers_audience_of(self, other: "Content") -> bool:
        """Whether it applies on every branch, and to every developer, that the other does."""
        return self.branch in ("", other.branch) and self.developer_id in (None, other.developer_id)

    def reaches(self, paths: list[str]) -> bool:
        if not self.paths or not paths:
            return True
        return any(overlap(mine, theirs) for mine in self.paths for theirs in paths)


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(value)
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return value.username if isinstance(value, User) else str(value or "")


def _parts_as_text(parts: list[tuple[str, list[str]]]) -> str:
    return " ".join(f"{label}: {_as_text(items)}." for label, items in parts)
