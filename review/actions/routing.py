"""Decisions that send a lesson to the repository. Memory may serve it until it arrives there."""

from django.db import transaction

from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Decision, Note
from memory_app.teams.models import User
from review.actions import candidates
from review.actions.drafting import Answers
from review.actions.permissions import require_decider
from review.actions.transaction import deciding


@transaction.atomic
def approve_meanwhile(
    candidate: Candidate, actor: User, destination: str, edits: Edits, answers: Answers
) -> Decision:
    """Publish a candidate until its lesson is in the repository."""
    decision = candidates.approve(candidate, actor, edits, answers)
    decision.action = Decision.Action.ROUTE
    decision.reason = f"{destination} Served meanwhile. {decision.reason}".strip()
    decision.save(update_fields=["action", "reason"])
    return decision


def route_note(note: Note, actor: User, destination: str, *, serve: bool) -> Decision:
    reason = f"{destination} Served meanwhile." if serve else destination
    with deciding(note.project, actor, Decision.Action.ROUTE, reason=reason) as open_decision:
        note = open_decision.active(note)
        require_decider(open_decision.member, note.revision)
        if serve:
            open_decision.confirm(note)
        else:
            open_decision.set_status(note, Note.Status.ARCHIVED, reason=destination)
    return open_decision.decision
