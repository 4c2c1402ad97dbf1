"""Puts an invented team in a scratch database."""

from django.contrib.auth.hashers import make_password

from benchmarks.people import PASSWORD
from memory_app.teams.models import Project, Role, User
from memory_app.teams.tokens import create_token


def enrol(slugs: list[str], leads: list[str], developers: int) -> None:
    """Everybody joins every project. Prints each developer's token."""
    password = make_password(PASSWORD)
    roles = dict.fromkeys(leads, Role.LEAD)
    roles |= {f"developer-{number}": Role.DEVELOPER for number in range(developers)}
    projects = [Project.objects.get_or_create(slug=slug)[0] for slug in slugs]
    for name, role in roles.items():
        user, _ = User.objects.update_or_create(username=name, defaults={"password": password})
        for project in projects:
            project.memberships.get_or_create(user=user, role=role)
        if role == Role.DEVELOPER:
            print(create_token(user))
