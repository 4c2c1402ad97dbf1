"""What a decision about a note does in the other projects that serve it.

Such a project serves the revision that it accepted, for as long as the note is active at home.
New wording replaces that only by a decision of one of its leads. The organisation's notes are
different: its keepers decide for every project.
"""

from django.db.models import F, QuerySet

from memory_app.notes.candidates import build_candidate
from memory_app.notes.content import copy_content
from memory_app.notes.models import Candidate, Kind, Note, Revision, Share
from memory_app.pipeline.queue.ranking import SHARE_RANK
from memory_app.recall.neighbours import neighbours
from memory_app.teams.models import Membership, Project, Role, User

Status = Candidate.Status


def can_share(revision: Revision) -> bool:
    return not (revision.branch or revision.developer_id or revision.kind == Kind.HANDOFF)


def leads(user: User, project: Project) -> bool:
    return Membership.objects.filter(user=user, project=project, role=Role.LEAD).exists()


def reads_alike(a: Revision, b: Revision) -> bool:
    """To another project's agents, who are not told the paths of this repository."""
    parts = ("served_texts", "link", "guard", "kind", "expires_at")
    return all(getattr(a, part) == getattr(b, part) for part in parts)


def revision_to_serve(share: Share, before: Revision, revision: Revision, actor: User) -> Revision:
    """What the sharing project serves once `actor` has changed the note from `before`."""
    accepted = share.revision
    alike = reads_alike(revision, accepted)
    if alike and (revision.delivery, revision.pinned) == (accepted.delivery, accepted.pinned):
        # "Needs verification" is a warning, so it travels without anyone's consent.
        return accepted if revision.unverified == accepted.unverified else revision
    in_step = reads_alike(before, accepted)  # else that project has yet to accept, or has declined
    follows = in_step and may_place(revision, share.project, actor, compare=not alike)
    return revision if follows else accepted


def may_place(revision: Revision, project: Project, actor: User, *, compare: bool = True) -> bool:
    """Whether the actor may put this revision into another project without a card there.

    They must lead that project, and the note must be shareable and not high-risk. With `compare`,
    it must also contradict nothing there.
    """
    if revision.risk or not (can_share(revision) and leads(actor, project)):
        return False
    there = copy_content(revision, Revision())
    there.paths = []  # a shared note applies throughout the other project
    nearest = neighbours(project, there) if compare else []
    return not any(near.label == "contradiction" and near.note != revision.note for near in nearest)


def describe_effect(
    project: Project | str,
    served: Revision | None,
    accepted: Revision | None,
    wording: Revision | None,
) -> str:
    """For a project that serves `served`, and will hold `accepted` when the note says `wording`."""
    if not (accepted and wording) or accepted.expired:
        return f"It leaves {project} too." if served and not served.expired else ""
    if served is None:
        return f"It comes back to {project} too."
    if accepted != served:
        return f"It changes in {project} too."
    if not reads_alike(accepted, wording):
        return f"{project} keeps the wording that it accepted, until a lead there decides."
    return ""


def keep_offer_current(share: Share, actor: User) -> None:
    """One card waits in the sharing project if the note's wording differs from what it serves."""
    wording = share.note.revision
    if reads_alike(wording, share.revision) or not can_share(wording):
        close_offers(share.note, share.project)
        return
    unaccepted = _offers(share.note, share.project).exclude(status=Status.APPROVED).order_by("-pk")
    earlier = next((c for c in unaccepted if c.target and reads_alike(c.target, wording)), None)
    if earlier and earlier.is_pending:
        return
    close_offers(share.note, share.project)
    if earlier is None:
        new_offer(share.note, share.project, actor).save()
    elif earlier.status == Status.REPLACED:
        unaccepted.filter(pk=earlier.pk).update(status=Status.PENDING, version=F("version") + 1)


def new_offer(note: Note, project: Project, actor: User) -> Candidate:
    """An unsaved card for another project's queue."""
    card = build_candidate(
        project,
        actor,
        Candidate.Source.PROPOSED,
        {},
        operation=Candidate.Operation.SHARE,
        target=note.revision,
    )
    card.explicit, card.rank = True, SHARE_RANK
    return card


def close_offers(note: Note, project: Project) -> None:
    waiting_offers(note, project).update(status=Status.REPLACED, version=F("version") + 1)


def waiting_offers(note: Note, project: Project) -> QuerySet[Candidate]:
    return _offers(note, project).filter(status=Status.PENDING)


def _offers(note: Note, project: Project) -> QuerySet[Candidate]:
    offers = project.candidates.filter(operation=Candidate.Operation.SHARE, target__note=note)
    return offers.select_related("target")
