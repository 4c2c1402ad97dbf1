from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from memory_app.teams.ids import public_id

LONGEST_REMOTE = 500


class User(AbstractUser):
    """A person. A superuser is the installation's admin, and still sees only their own projects."""

    # Part of each password link's signature, so that raising it voids the earlier links.
    password_links = models.PositiveIntegerField(default=0, editable=False)

    # A cloud agent or a CI job: it has tokens for one project, and is nobody's voice.
    is_bot = models.BooleanField(default=False, editable=False)

    class Meta(AbstractUser.Meta):  # type: ignore[name-defined,misc]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(is_bot=False)
                | models.Q(password__startswith=UNUSABLE_PASSWORD_PREFIX, is_superuser=False),
                name="a_bot_cannot_sign_in",
            )
        ]

    def __str__(self) -> str:
        return self.get_full_name() or self.username

    @property
    def has_password(self) -> bool:
        return bool(self.password) and self.has_usable_password()


class Project(models.Model):
    """One repository."""

    public_id = public_id("p")
    slug = models.SlugField(unique=True)
    default_branch = models.CharField(max_length=255, default="main")
    budget = models.PositiveIntegerField(
        default=2000,
        validators=[MinValueValidator(300), MaxValueValidator(20_000)],
        help_text="Estimated tokens that an agent receives over a whole session.",
    )
    retention_days = models.PositiveIntegerField(
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(3650)],
        help_text="Transcripts are erased this long after they arrive. Approved quotes stay.",
    )
    leads_read_transcripts = models.BooleanField(
        default=False,
        help_text="Otherwise leads see only the turns around each quote. Members see this setting.",
    )
    # One project is no repository: it holds the rules that every other project serves.
    is_organisation = models.BooleanField(default=False, editable=False)
    # The current publication. Only a decision raises it, so save other fields by name.
    version = models.PositiveIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["slug"]
        constraints = [
            models.UniqueConstraint(
                fields=["is_organisation"],
                condition=models.Q(is_organisation=True),
                name="one_organisation",
            )
        ]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("queue", args=[self.slug])


class Remote(models.Model):
    """A normalised git remote, by which a checkout finds its project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="remotes")
    address = models.CharField(max_length=LONGEST_REMOTE, unique=True)

    def __str__(self) -> str:
        return self.address


class Role(models.TextChoices):
    LEAD = "lead"
    DEVELOPER = "developer"
    VIEWER = "viewer"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    last_pull_at = models.DateTimeField(null=True, editable=False)
    last_upload_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.project}"

    @property
    def is_lead(self) -> bool:
        return self.role == Role.LEAD

    @property
    def can_propose(self) -> bool:
        return self.role != Role.VIEWER


class TeamChange(models.Model):
    """Who changed a project's members or settings. Every member can read these."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="team_changes")
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None: a command
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.text


class OwnersFile(models.Model):
    """A project's owners by path as a lead wrote them, in the CODEOWNERS format."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    text = models.TextField()

    def __str__(self) -> str:
        return f"Owners of {self.project}"


class PathOwner(models.Model):
    """A member who gets the cards for a part of the repository. The last matching line wins.

    A line without a member still overrides earlier ones, and leaves its paths to the leads.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="path_owners")
    membership = models.ForeignKey(
        Membership, models.SET_NULL, null=True, related_name="owned_paths"
    )
    glob = models.CharField(max_length=301)  # a glob, and perhaps a "!" before it
    line = models.PositiveIntegerField()
    section = models.CharField(max_length=100, blank=True)  # GitLab's; each is judged on its own

    class Meta:
        ordering = ["line", "pk"]

    def __str__(self) -> str:
        return self.glob


class Token(models.Model):
    """A personal token. Only its digest is kept."""

    class Scope(models.TextChoices):
        WRITE = "write", "Read, upload and propose"
        READ = "read", "Read only"

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scope = models.CharField(max_length=5, choices=Scope, default=Scope.WRITE)
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, editable=False)
    revoked_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Invitation(models.Model):
    """A one-time link into some projects. Only its digest is kept, until it is used."""

    public_id = public_id("i")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    # Nobody invites the first admin: the server prints their link.
    inviter = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    invitee = models.CharField(max_length=254)  # a name or an e-mail address, to tell links apart
    projects = models.ManyToManyField(Project, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.invitee

    @property
    def for_first_admin(self) -> bool:
        return self.inviter_id is None


class Attempt(models.Model):
    """A recent try at a password or a reset. The database shares these between web processes."""

    account = models.CharField(max_length=64, db_index=True)  # keyed digests, like the address
    address = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt at {self.at}"
