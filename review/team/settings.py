"""Changing a project's settings."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from memory_app.teams.access import locked_for_lead
from memory_app.teams.models import Project, User
from memory_app.teams.projects import add_remotes
from review.actions.publishing import room_needed

LABELS = {
    "default_branch": "Default branch",
    "budget": "Budget in tokens",
    "retention_days": "Days to keep transcripts",
    "leads_read_transcripts": "Leads may read whole transcripts",
}


@transaction.atomic
def change_settings(project: Project, actor: User, values: Mapping[str, Any]) -> None:
    """Set just these values, and the remotes if they are among them.

    It takes the lock that decisions take, so that no rule can slip in past the budget check.
    """
    project = locked_for_lead(project, actor)
    changed = [name for name in LABELS if name in values and values[name] != getattr(project, name)]
    if "budget" in changed and values["budget"] < project.budget:
        _check_budget(project, values["budget"])
    record = [
        f"{LABELS[name]}: {_shown(values[name])} (was {_shown(getattr(project, name))})."
        for name in changed
    ]
    for name in changed:
        setattr(project, name, values[name])
    project.save(update_fields=changed)
    current = set(project.remotes.values_list("address", flat=True))
    if set(remotes := values.get("remotes", current)) != current:
        project.remotes.exclude(address__in=remotes).delete()
        add_remotes(project, remotes)
        record.append(f"Remotes: {', '.join(remotes) or 'none'}.")
    if record:
        project.team_changes.create(actor=actor, text=" ".join(record))


def _check_budget(project: Project, budget: int) -> None:
    if budget < (needed := room_needed(project)):
        message = (
            f"The rules and pinned notes need {needed} tokens. "
            "Allow at least that, or archive or unpin some first."
        )
        raise ValidationError({"budget": message})


def _shown(value: object) -> object:
    return ("yes" if value else "no") if isinstance(value, bool) else value
