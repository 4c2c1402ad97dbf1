"""Sharing a note with other projects, each of whose leads must accept it."""

from collections.abc import Iterable

from memory_app.notes.models import Candidate, Decision, Note, Share
from memory_app.teams.access import require_lead
from memory_app.teams.models import Membership, Project, User
from review.actions.drafting import NO_ANSWERS, Answers, draft_revision
from review.actions.following import can_share, may_place, new_offer, reads_alike, waiting_offers
from review.actions.publishing_checks import check_contradictions, check_risk, record_both_hold
from review.actions.refusals import Refused, Stale
from review.actions.transaction import deciding

Action, Status = Decision.Action, Candidate.Status


def share(note: Note, projects: Iterable[Project], actor: User) -> list[Candidate]:
    """Serve a note in the other projects that the actor leads, and offer it to the rest.

    Returns the offers. A high-risk or contradicting note is offered even where the actor leads.
    """
    return list(filter(None, [_share(note, project, actor) for project in projects]))


def _share(note: Note, project: Project, actor: User) -> Candidate | None:
    with deciding(note.project, actor, Action.SHARE, source=project) as open_decision:
        require_lead(open_decision.member)
        note = open_decision.decision.note = open_decision.active(note)
        if project == note.project or not Membership.objects.filter(project=project, user=actor):
            raise Refused("Share it with another project that you are a member of.")
        if project.is_organisation or note.project.is_organisation:
            raise Refused("The organisation's rules reach every project without being shared.")
        if not can_share(note.revision):
            raise Refused("A note for one branch or one developer cannot be shared.")
        accepted = note.shares.filter(project=project).first()
        if accepted and reads_alike(accepted.revision, note.revision):
            raise Refused(f"{project} serves this note already.")
        for earlier in waiting_offers(note, project):
            open_decision.settle(earlier, Status.REPLACED)
        if may_place(note.revision, project, actor):
            open_decision.explain(f"With {project}.")
            open_decision.accept_share(note, note.revision, project)
            return None
        open_decision.explain(f"Offered to {project}.")
        card = new_offer(note, project, actor)
        card.status = Status.WITHDRAWN  # which is where an undo of this decision leaves it
        card.save()
        open_decision.settle(card, Status.PENDING)
        return card


def accept_offer(
    card: Candidate, note: Note, actor: User, answers: Answers = NO_ANSWERS
) -> Decision:
    draft = draft_revision(card)
    with deciding(
        card.project, actor, Action.SHARE, draft=draft, source=note.project
    ) as open_decision:
        require_lead(open_decision.member)
        card = open_decision.pending(card)
        note = open_decision.decision.note = Note.objects.get(pk=note.pk)
        if not note.is_active:
            raise Refused(f"{note.project} no longer serves this note. Reject the card.")
        if not (card.target and reads_alike(note.revision, card.target)):
            raise Refused(
                f"The note has changed in {note.project} since this offer. Reject the card."
            )
        if not card.target.is_rule and draft.risk and answers.risk == "confirm":
            raise Refused(f"{note.project} serves this as an ordinary note: overrule or reject.")
        check_risk(open_decision, draft, answers)
        draft.paths = []  # its paths are the other repository's, so here it applies everywhere
        record_both_hold(note, check_contradictions(open_decision, draft, answers, ignoring=[note]))
        open_decision.accept_share(note, card.target)
        open_decision.settle(card, Status.APPROVED, note=note)
    return open_decision.decision


def unshare(note: Note, project: Project, actor: User) -> Decision:
    """Stop serving another project's note in this one."""
    with deciding(project, actor, Action.UNSHARE) as open_decision:
        require_lead(open_decision.member)
        if note.project.is_organisation:
            raise Refused("This is a rule of the organisation. Record an exception, with a reason.")
        if not Share.objects.filter(note=note, project=project).exists():
            raise Stale(note)
        open_decision.decision.note = note
        open_decision.accept_share(note, None)
    return open_decision.decision
