"""Who keeps the organisation's rules: any admin who chooses to, and the leads whom one names."""

from itertools import count

from django.db import transaction
from django.db.models import QuerySet

from memory_app.teams.members import admit
from memory_app.teams.models import Project, Role, User
from memory_app.teams.organisation import find_organisation, repositories

SLUG = "organisation"


@transaction.atomic
def name_keeper(user: User, admin: User) -> Project:
    """The first keeper brings the organisation into being, with the admin beside them."""
    organisation = find_organisation() or _create()
    for keeper in (admin, user):
        admit(organisation, keeper, Role.LEAD, admin, "to keep the organisation's rules")
    return organisation


def _create() -> Project:
    slugs = (SLUG if number == 1 else f"{SLUG}-{number}" for number in count(1))
    free = next(slug for slug in slugs if not repositories().filter(slug__iexact=slug).exists())
    return Project.objects.get_or_create(is_organisation=True, defaults={"slug": free})[0]


def possible_keepers() -> QuerySet[User]:
    leads = User.objects.filter(is_active=True, memberships__role=Role.LEAD)
    return leads.exclude(memberships__project__is_organisation=True).distinct().order_by("username")
