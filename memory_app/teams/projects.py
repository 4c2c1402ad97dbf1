"""Creating projects, and the remotes by which checkouts find them."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from memory_app.common.remotes import canonical_remote, normalise_remote
from memory_app.teams.models import LONGEST_REMOTE, Project, Remote, Role, User


def find_project(slug: str) -> Project | None:
    return Project.objects.filter(slug=slug).first() if slug.isprintable() else None


def project_named(slug: str) -> Project:
    if project := find_project(slug):
        return project
    raise ValidationError(f"There is no project {slug!r}. `memory-app add-project` creates one.")


def may_create_projects(user: User) -> bool:
    """Not just anyone who can sign in: a project claims its remotes and can invite people."""
    return user.is_superuser or user.memberships.filter(role=Role.LEAD).exists()


@transaction.atomic
def create_project(slug: str, remotes: Iterable[str] = (), lead: User | None = None) -> Project:
    project = Project(slug=slug)
    project.clean_fields()
    taken = ValidationError(f"There is already a project named {slug}.")
    if Project.objects.filter(slug__iexact=slug).exists():
        raise taken
    try:
        project.save()
    except IntegrityError:
        raise taken from None
    add_remotes(project, remotes)
    if lead:
        project.memberships.create(user=lead, role=Role.LEAD)
    project.team_changes.create(actor=lead, text="Created the project.")
    return project


def clean_remote(url: str) -> str:
    try:
        address = normalise_remote(url)
    except ValueError as error:
        raise ValidationError(str(error)) from error
    if len(address) > LONGEST_REMOTE:
        raise ValidationError(f"A git remote is at most {LONGEST_REMOTE} characters long.")
    return address


@transaction.atomic
def add_remotes(project: Project, urls: Iterable[str]) -> None:
    others = Remote.objects.exclude(project=project).values_list("address", flat=True)
    for address in map(clean_remote, urls):
        remote, is_new = Remote.objects.get_or_create(
            address=address, defaults={"project": project}
        )
        respelled = is_new and canonical_remote(address) in map(canonical_remote, others)
        if respelled or remote.project_id != project.pk:
            raise ValidationError(f"{address} already belongs to another project.")
