"""Links between notes. They steer recall and change no wording, so they are not in the log."""

from django.db import transaction

from memory_app.notes.marks import mark
from memory_app.notes.models import Link, Note
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership
from review.actions.permissions import require_decider
from review.actions.refusals import Refused


@transaction.atomic
def link(member: Membership, source: Note, target: Note, relation: str) -> None:
    require_decider(member, source.revision)
    if source == target or source.project_id != target.project_id:
        raise Refused("Link it to another note of this project.")
    lock_projects([source.project_id])
    Link.objects.get_or_create(source=source, target=target, relation=relation)
    mark(source)


def unlink(member: Membership, existing: Link) -> None:
    require_decider(member, existing.source.revision)
    existing.delete()
    mark(existing.source)
