"""How a project stands to the organisation's rules.

Each project holds a Share of each rule, which follows whatever the keepers decide. An exception
is the absence of that Share, and its reason is in the decision that removed it.
"""

from django.db.models import Exists, OuterRef

from memory_app.notes.models import Decision, Note, Publication, Share
from memory_app.teams.access import require_lead
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Project, User
from memory_app.teams.organisation import find_organisation
from review.actions.publishing import record_version
from review.actions.refusals import Refused
from review.actions.transaction import OpenDecision, deciding, require_reason

Action = Decision.Action


def inherit_rules(project: Project) -> None:
    """Call it in the transaction that creates the project. The rules are its version 0."""
    if (organisation := find_organisation()) is None:
        return
    lock_projects([organisation.pk])
    rules = list(organisation.notes.all())  # an archived one may be restored
    Share.objects.bulk_create(
        Share(project=project, note=rule, revision_id=rule.revision_id) for rule in rules
    )
    Publication.objects.bulk_create(
        Publication(project=project, note=rule, revision_id=rule.revision_id, from_version=0)
        for rule in rules
        if rule.is_active
    )
    record_version(project)


def record_exception(rule: Note, project: Project, actor: User, reason: str) -> Decision:
    reason = require_reason(reason, "Say why this rule does not hold here.")
    with deciding(
        project, actor, Action.EXEMPT, reason=reason, source=rule.project
    ) as open_decision:
        rule = _as_seen(open_decision, rule)
        if not rule.shares.filter(project=project).exists():
            raise Refused(f"{project} already has an exception to this rule.")
        open_decision.accept_share(rule, None)
    return open_decision.decision


def lift_exception(rule: Note, project: Project, actor: User) -> Decision:
    with deciding(project, actor, Action.LIFT, source=rule.project) as open_decision:
        rule = _as_seen(open_decision, rule)
        if rule.shares.filter(project=project).exists():
            raise Refused(f"{project} has no exception to this rule.")
        open_decision.accept_share(rule, rule.revision)
    return open_decision.decision


def _as_seen(open_decision: OpenDecision, rule: Note) -> Note:
    require_lead(open_decision.member)
    stored = open_decision.decision.note = Note.objects.get(pk=rule.pk)
    if not stored.project.is_organisation or open_decision.project.is_organisation:
        raise Refused("Only a project can have an exception, and only to the organisation's rule.")
    if stored.version != rule.version:
        raise Refused("The rule has changed since you opened it. Read it again.")
    return stored


def exceptions(**of: object) -> list[Decision]:
    """The decisions that give the reasons for the exceptions in force, of a `project` or `note`."""
    served = Share.objects.filter(project=OuterRef("project"), note=OuterRef("note"))
    recorded = Decision.objects.filter(~Exists(served), action=Action.EXEMPT, **of)
    rows = recorded.select_related("project", "actor", "note__revision", "undone_by")
    latest = {(row.project_id, row.note_id): row for row in rows.order_by("pk") if row.stands}
    return list(latest.values())
