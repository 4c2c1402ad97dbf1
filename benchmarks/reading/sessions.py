"""Invented sessions, uploaded as a hook would."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.recording import Json, read_lines
from memory_app.capture.models import Session
from memory_app.pipeline.sessions.uploads import receive
from memory_app.teams.models import Membership, Project, Role, User
from memory_app.transcripts import events as transcript


def invented(name: str) -> list[Json]:
    return read_lines(Path(__file__).with_name(f"{name}.jsonl"))


def member_of(slug: str, name: str, role: Role) -> Membership:
    project, user = (
        Project.objects.get_or_create(slug=slug),
        User.objects.get_or_create(username=name),
    )
    return Membership.objects.get_or_create(project=project[0], user=user[0], role=role)[0]


def upload(member: Membership, name: str, steps: Sequence[Json], part: int = 0) -> Session:
    """A later `part` continues the session of that name."""
    events = [
        transcript.Event(f"{part}-{number}", **step | {"paths": tuple(step.get("paths", ()))})
        for number, step in enumerate(steps)
    ]
    session = transcript.Session("claude-code", name, "main", ended=True, events=events)
    return receive(member, session).session
