from datetime import timedelta

from django.db import transaction

from memory_app.capture.models import Session
from memory_app.notes.models import Candidate
from memory_app.pipeline.queue.ranking import rerank
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.teams.models import Membership, Project, Role, User
from review.actions import notes
from review.actions.organisation import inherit_rules
from review.demo.older_project import load_older_project
from review.demo.story import LEAD, PEOPLE, STORIES, Story

SURNAME = "(invented)"
NOTES_AGE = timedelta(days=30)  # the notes came before the conversations


class DemoNameTaken(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"The demo needs the name {name}, which a real person or project has.")


def load_demo() -> list[Project]:
    """Load whatever of the demo is not there yet. Every admin becomes a lead of its projects."""
    with transaction.atomic():
        people = {username: _person(username, name) for username, name in PEOPLE.items()}
        projects = [_project(story, people) for story in STORIES]
    for story, project in zip(STORIES, projects, strict=True):
        members = {member.user.username: member for member in project.memberships.all()}
        first_load = project.notes.earliest("created_at").created_at + NOTES_AGE
        for talk in story.conversations:
            if member := members.get(talk.username):
                # Dated from the first load, so that another load repeats the very same events.
                talk.upload_as(member, now=first_load)
    sessions = Session.objects.filter(project__in=projects)
    distill_due(sessions)
    sessions.update(backfill=False)  # the team's own week, whose cards belong in the daily list
    rerank(*Candidate.objects.filter(project__in=projects, status=Candidate.Status.PENDING))
    for project in [*projects, *load_older_project(people)]:
        for admin in User.objects.filter(is_superuser=True):
            project.memberships.get_or_create(user=admin, defaults={"role": Role.LEAD})
    return projects


def _person(username: str, name: str) -> User:
    user = User.objects.filter(username=username).first()
    if user is None:  # with no password, so that nobody can sign in as them
        return User.objects.create_user(username, first_name=name, last_name=SURNAME)
    if user.last_name != SURNAME:
        raise DemoNameTaken(username)
    return user


def _project(story: Story, people: dict[str, User]) -> Project:
    project, created = Project.objects.get_or_create(slug=story.slug)
    if created:
        inherit_rules(project)
        for username, user in people.items():
            role = Role.LEAD if username == LEAD else Role.DEVELOPER
            Membership.objects.create(project=project, user=user, role=role)
        for edits in story.notes:
            notes.write(project, people[LEAD], edits)
        project.created_at -= NOTES_AGE
        project.save(update_fields=["created_at"])
        project.notes.update(created_at=project.created_at)
    elif not project.decisions.filter(actor=people[LEAD]).exists():
        raise DemoNameTaken(story.slug)
    return project
