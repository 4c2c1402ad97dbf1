"""Turning a decision's changes into publications, in its project and those that share its notes."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q

from memory_app.notes.candidates import build_candidate
from memory_app.notes.content import copy_content
from memory_app.notes.models import Candidate, Decision, Note, Publication, Revision, Share
from memory_app.pipeline.queue.ranking import SHARE_RANK
from memory_app.recall.lines import tokens_needed
from memory_app.recall.neighbours import neighbours
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Project, Role, User
from review.actions.drafting import says_the_same
from review.actions.refusals import OverBudget

Live = dict[Note, Revision | None]  # what each note is to be served as; None takes it out


def publish_changes(
    decision: Decision, projects: dict[int, Project], own: Iterable[Note], shared: Iterable[Note]
) -> None:
    here: Live = {note: note.revision if note.is_active else None for note in own}
    elsewhere: dict[int, Live] = defaultdict(dict)
    for share in Share.objects.filter(note__in=list(here)).select_related("note", "revision"):
        elsewhere[share.project_id][share.note] = _follow_source(share, decision.actor)
    for note in shared:
        accepted = Share.objects.filter(note=note, project=decision.project).first()
        here[note] = _as_accepted(accepted) if accepted else None

    _publish(decision.project, here)
    decision.version = decision.project.version
    for project_id, live in elsewhere.items():
        # A share that was accepted while we waited for the lock brings a project not yet locked.
        project = projects.get(project_id) or lock_projects([project_id])[project_id]
        if _publish(project, live):
            Decision.objects.create(
                project=project,
                actor=decision.actor,
                action=decision.action,
                reason=f"Decided in {decision.project}, which shares this note.",
                note=next(iter(live)),
                wrong=decision.wrong,
                version=project.version,
            )


def _publish(project: Project, live: Live) -> bool:
    rows = Publication.objects.live().filter(project=project, note__in=list(live))
    before = dict(rows.values_list("note", "revision"))
    changed = {
        note: revision
        for note, revision in live.items()
        if before.get(note.pk) != (revision.pk if revision else None)
    }
    if not changed:
        return False
    needed_before = _room_needed(project) if _adds_to_fixed_part(changed) else None
    project.version += 1
    project.save(update_fields=["version"])
    rows.filter(note__in=list(changed)).update(to_version=project.version)
    Publication.objects.bulk_create(
        Publication(project=project, note=note, revision=revision, from_version=project.version)
        for note, revision in changed.items()
        if revision
    )
    if needed_before is not None:
        _check_budget(project, needed_before)
    return True


def always_served(project: Project) -> list[Revision]:
    revisions = Revision.objects.filter(
        Q(delivery="rule") | Q(pinned=True),
        publications__project=project,
        publications__to_version=None,
    )
    return [revision for revision in revisions.select_related("note") if not revision.expired]


def _adds_to_fixed_part(changed: Live) -> bool:
    return any(revision and revision.always_served for revision in changed.values())


def _room_needed(project: Project) -> int:
    return tokens_needed(project.slug, always_served(project))


def _check_budget(project: Project, needed_before: int) -> None:
    """Rules and pins must fit. Where they already don't, a decision may still shrink them."""
    needed = _room_needed(project)
    if needed > max(project.budget, needed_before):
        earlier = Revision.objects.filter(
            publications__project=project, publications__from_version=project.version
        )
        fresh = set(earlier.values_list("pk", flat=True))
        others = [revision for revision in always_served(project) if revision.pk not in fresh]
        others.sort(key=lambda revision: (revision.is_rule, -len(revision.statement)))
        raise OverBudget(needed, project.budget, others[:5])


def _as_accepted(share: Share) -> Revision | None:
    """The note's current revision, if it is active and still what this project accepted."""
    note = share.note
    return note.revision if note.is_active and served_alike(note.revision, share.revision) else None


def served_alike(a: Revision, b: Revision) -> bool:
    standing = ("kind", "delivery", "pinned", "expires_at")
    return says_the_same(a, b) and all(getattr(a, name) == getattr(b, name) for name in standing)


def _follow_source(share: Share, actor: User) -> Revision | None:
    """New wording is served elsewhere only once a lead there has accepted it."""
    note = share.note
    if (revision := _as_accepted(share)) or not note.is_active or not can_share(note.revision):
        return revision
    if leads(actor, share.project) and not note.revision.risk and not _newly_contradicts(share):
        share.revision = note.revision
        share.save(update_fields=["revision"])
        return note.revision
    offer(note, share.project, actor)
    return None


def _newly_contradicts(share: Share) -> bool:
    if says_the_same(share.note.revision, share.revision):
        return False
    there = copy_content(share.note.revision, Revision())
    there.paths = []  # a shared note applies throughout the other project
    nearest = neighbours(share.project, there)
    return any(near.label == "contradiction" and near.note != share.note for near in nearest)


def can_share(revision: Revision) -> bool:
    return not (revision.branch or revision.developer_id or revision.kind == "handoff")


def leads(user: User, project: Project) -> bool:
    return Membership.objects.filter(user=user, project=project, role=Role.LEAD).exists()


def offer(note: Note, project: Project, actor: User) -> Candidate:
    """Put a note in another project's queue, in place of any earlier offer of it."""
    offers = project.candidates.filter(
        operation=Candidate.Operation.SHARE, target__note=note, status=Candidate.Status.PENDING
    )
    for earlier in offers:
        earlier.status, earlier.version = Candidate.Status.REPLACED, earlier.version + 1
        earlier.save(update_fields=["status", "version"])
    candidate = build_candidate(
        project,
        actor,
        Candidate.Source.PROPOSED,
        {},
        operation=Candidate.Operation.SHARE,
        target=note.revision,
    )
    candidate.explicit, candidate.rank = True, SHARE_RANK
    candidate.save()
    return candidate
