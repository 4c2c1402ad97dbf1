"""Setting a project's owners by path."""

from django.db import transaction

from memory_app.pipeline.queue.upkeep import reassign_owners
from memory_app.teams.access import locked_for_lead
from memory_app.teams.codeowners import ParsedOwners, read_codeowners
from memory_app.teams.models import OwnersFile, PathOwner, Project, User
from memory_app.text.strings import visible


def set_owners(project: Project, text: str, actor: User | None) -> ParsedOwners:
    """Handles are matched now and never later, so that picking a username gains nothing."""
    with transaction.atomic():
        locked_for_lead(project, actor)
        parsed = read_codeowners(
            text, project.memberships.filter(user__is_bot=False).select_related("user")
        )
        OwnersFile.objects.update_or_create(project=project, defaults={"text": visible(text)})
        project.path_owners.all().delete()
        PathOwner.objects.bulk_create(
            PathOwner(
                project=project,
                membership=member,
                glob=line.glob,
                line=line.number,
                section=line.section,
            )
            for line in parsed.lines
            for member in line.members or (None,)
        )
        project.team_changes.create(actor=actor, text="Changed the owners by path.")
    reassign_owners(project)
    return parsed


def remarks(parsed: ParsedOwners) -> list[str]:
    """What a person should know about the file that they just saved."""
    unknown = f"No lead or developer here goes by {', '.join(parsed.unknown)}."
    return [unknown] * bool(parsed.unknown) + [f"Skipped. {why}" for why in parsed.skipped]
