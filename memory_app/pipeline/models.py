from django.db import models
from django.db.models import Q
from django.utils import timezone

from memory_app.capture.models import Event
from memory_app.notes.models import Candidate, Note, Revision
from memory_app.teams.models import Project, User


class Likeness(models.Model):
    """What comparing found between a card and another card or a note, short of folding them."""

    class Label(models.TextChoices):
        DUPLICATE = "duplicate"
        CONTRADICTION = "contradiction"
        REFINES = "refines"
        DIFFERS = "differs"  # this and the next are guesses
        SIMILAR = "similar"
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


class RepeatedCorrection(models.Model):
    """A person told an agent what a note or a rule file said already.

    It is written once, when the session is read, so later decisions do not change past figures.
    It holds no text: the words are in the evidence that quotes the same event.
    """

    class Cause(models.TextChoices):
        IGNORED = "ignored", "The agent had it, and still had to be told."
        NOT_CONNECTED = "not_connected", "The session had not asked for memory."
        EXPIRED = "expired", "The note had expired."
        OTHER_BRANCH = "other_branch", "The note was only for another branch."
        OTHER_DEVELOPER = "other_developer", "The note was only for another developer."
        SEARCH_ONLY = "search_only", "The note was search-only, and the agent did not find it."
        OTHER_PATHS = "other_paths", "The session was not working in the note’s paths."
        TOO_NEW = "too_new", "The note reached memory after the session had begun."
        NOT_CHOSEN = "not_chosen", "The note was not among those chosen to fit the budget."
        NOT_LOADED = "not_loaded", "This agent does not load that rule file."
        UNKNOWN = "unknown", "Why is not recorded."

    project = models.ForeignKey(Project, models.CASCADE, related_name="repeated_corrections")
    event = models.ForeignKey(Event, models.CASCADE, related_name="+")
    at = models.DateTimeField()  # when it was said
    cause = models.CharField(max_length=15, choices=Cause)
    # What was repeated: a note, in the revision that it had at the time.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    # Or a line of `rule_file`. This is the card that was kept out of the queue for repeating it.
    card = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="+")
    rule_file = models.CharField(max_length=500, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(revision=None) ^ Q(card=None), name="a_correction_repeats_one_thing"
            ),
            models.UniqueConstraint(fields=["event", "revision"], name="one_repeat_of_a_note"),
            models.UniqueConstraint(fields=["event", "card"], name="one_repeat_of_a_rule_file"),
        ]

    def __str__(self) -> str:
        return self.get_cause_display()


class ModelCall(models.Model):
    """One line of the ledger. It holds none of the text that was sent."""

    class Purpose(models.TextChoices):
        DISTILL = "distill", "Distilling"
        JUDGE = "judge", "Comparing"
        PHRASES = "phrases", "Writing phrases"
        LEARN = "learn", "Learning"
        TEST = "test", "Test"

    class Failure(models.TextChoices):
        DOWN = "down", "Down or overloaded"
        SLOW = "slow", "Timed out"
        LIMIT = "limit", "Plan used up"
        DENIED = "denied", "Key, model or address refused"
        REFUSED = "refused", "Refused the text"
        TOO_LONG = "too_long", "Text or answer too long"
        NONSENSE = "nonsense", "Unusable answer"

    at = models.DateTimeField(default=timezone.now, db_index=True)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+")
    purpose = models.CharField(max_length=7, choices=Purpose)
    model = models.TextField()
    input_tokens = models.PositiveIntegerField()
    output_tokens = models.PositiveIntegerField()
    seconds = models.FloatField(default=0)
    failure = models.CharField(max_length=10, choices=Failure, blank=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} with {self.model}"


class ModelChoice(models.Model):
    """The model that an admin chose on the set-up page. There is at most one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    provider = models.CharField(max_length=20, editable=False)
    model = models.CharField(max_length=200)
    url = models.CharField(max_length=500, blank=True)
    encrypted_key = models.TextField(blank=True, editable=False)
    chosen_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    chosen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_model_choice")]

    def __str__(self) -> str:
        return self.model


class RuleFile(models.Model):
    """A file that references came from. Its text is the context that a patch to it needs."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rule_files")
    path = models.CharField(max_length=500)
    text = models.TextField(blank=True)  # redacted, and without the memory that we serve in it
    changed_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["path"]
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_rule_file")]

    def __str__(self) -> str:
        return self.path


class LastCheck(models.Model):
    """The latest run of `memory check` on a project's default branch."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="last_check")
    commit = models.CharField(max_length=64)
    committed_at = models.DateTimeField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.commit[:10]


class SeenBranch(models.Model):
    """A hash of a branch's changes, to know its squashed commit by once the branch is deleted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="seen_branches")
    name = models.CharField(max_length=255)
    patch_id = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_seen_branch")]

    def __str__(self) -> str:
        return self.name
