"""Sharing a note with other projects, each of whose leads must accept it."""

from collections.abc import Iterable

from memory_app.notes.models import Candidate, Decision, Note, Share
from memory_app.teams.access import require_lead
from memory_app.teams.models import Membership, Project, User
from review.actions.drafting import NO_ANSWERS, Answers, draft_revision
from review.actions.publishing import can_share, leads, offer, served_alike
from review.actions.publishing_checks import check_contradictions, check_risk, record_both_hold
from review.actions.refusals import Refused, Stale
from review.actions.transaction import deciding

Action = Decision.Action


def share(note: Note, projects: Iterable[Project], actor: User) -> list[Candidate]:
    """Offer a note to other projects, and accept it at once in those that the actor leads.

    Returns the offers that still wait, which includes any that a flag holds back.
    """
    offers = [_offer(note, project, actor) for project in projects]
    return [card for card in offers if not _accepted_at_once(card, note, actor)]


def _offer(note: Note, project: Project, actor: User) -> Candidate:
    reason = f"Offered to {project}."
    with deciding(note.project, actor, Action.SHARE, reason=reason, source=project) as entry:
        require_lead(entry.member)
        note = entry.decision.note = entry.active(note)
        if project == note.project or not Membership.objects.filter(project=project, user=actor):
            raise Refused("Share it with another project that you are a member of.")
        if not can_share(note.revision):
            raise Refused("A note for one branch or one developer cannot be shared.")
        return offer(note, project, actor)


def _accepted_at_once(card: Candidate, note: Note, actor: User) -> bool:
    if not leads(actor, card.project):
        return False
    try:
        accept_offer(card, note, actor)
    except Refused:
        return False
    return True


def accept_offer(
    card: Candidate, note: Note, actor: User, answers: Answers = NO_ANSWERS
) -> Decision:
    draft = draft_revision(card)
    with deciding(card.project, actor, Action.SHARE, draft=draft, source=note.project) as entry:
        require_lead(entry.member)
        card = entry.pending(card)
        note = entry.decision.note = Note.objects.get(pk=note.pk)
        if not note.is_active:
            raise Refused(f"{note.project} no longer serves this note. Reject the card.")
        if not (card.target and served_alike(note.revision, card.target)):
            raise Refused(
                f"The note has changed in {note.project} since this offer. Reject the card."
            )
        if not note.revision.is_rule and draft.risk and answers.risk == "confirm":
            raise Refused(f"{note.project} serves this as an ordinary note: overrule or reject.")
        check_risk(entry, draft, answers)
        draft.paths = []  # its paths are the other repository's, so here it applies everywhere
        record_both_hold(note, check_contradictions(entry, draft, answers, ignoring=[note]))
        entry.accept_share(note, card.target)
        entry.settle(card, Candidate.Status.APPROVED, note=note)
    return entry.decision


def unshare(note: Note, project: Project, actor: User) -> Decision:
    """Stop serving another project's note in this one."""
    with deciding(project, actor, Action.UNSHARE) as entry:
        require_lead(entry.member)
        if not Share.objects.filter(note=note, project=project).exists():
            raise Stale(note)
        entry.decision.note = note
        entry.accept_share(note, None)
    return entry.decision
