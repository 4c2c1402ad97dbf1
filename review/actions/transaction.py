"""The transaction around every decision: lock, check, log and publish together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from memory_app.notes.content import redacted_line
from memory_app.notes.marks import count_people
from memory_app.notes.models import (
    Candidate,
    CandidateChange,
    Decision,
    Kind,
    Note,
    NoteChange,
    Revision,
    Share,
    ShareChange,
)
from memory_app.recall.neighbours import prepare
from memory_app.teams.locks import lock_projects
from memory_app.teams.models import Membership, Project, User
from memory_app.teams.organisation import repositories
from review.actions.following import keep_offer_current, revision_to_serve
from review.actions.publishing import publish_at_home, publish_elsewhere
from review.actions.refusals import Refused, Stale, TopicTaken

Item = TypeVar("Item", Candidate, Note)

_DECIDED_FIELDS = [
    "revision",
    "status",
    "status_reason",
    "successor",
    "confirmed_at",
    "version",
    "topic",
    "scope_key",
    "marked_at",
]


class OpenDecision:
    """A decision in the making. Actions describe changes to it, and it records and applies them."""

    def __init__(self, member: Membership, decision: Decision) -> None:
        self.member = member
        self.project = member.project
        self.decision = decision
        self.notes: dict[int, Note] = {}  # the changed ones, as they will be
        self._changes: dict[int, NoteChange] = {}
        self._shared: dict[int, set[Note]] = defaultdict(set)  # by the project that serves them

    def as_seen(self, item: Item) -> Item:
        """The stored item, provided that it is still at the version that the caller holds."""
        stored = type(item).objects.filter(project=self.project, pk=item.pk).first()
        if stored is None:
            raise Refused(f"{item.public_id} belongs to another project.")
        if stored.version != item.version:
            raise Stale(stored)
        return stored

    def pending(self, candidate: Candidate) -> Candidate:
        stored = self.as_seen(candidate)
        if not stored.is_pending:
            raise Stale(stored)
        self.decision.candidate = stored
        return stored

    def active(self, note: Note) -> Note:
        stored = self.as_seen(note)
        if not stored.is_active:
            raise Refused(f"Note {stored} is {stored.status}. Restore it first.")
        return stored

    def explain(self, reason: str) -> None:
        self.decision.reason = " ".join(filter(None, [self.decision.reason, redacted_line(reason)]))

    def settle(
        self, candidate: Candidate, status: str, *, reason: str = "", note: Note | None = None
    ) -> None:
        """Give a candidate its outcome. Its evidence goes with it to `note`."""
        former = candidate.note
        CandidateChange.objects.create(
            decision=self.decision,
            candidate=candidate,
            status_before=candidate.status,
            status_reason_before=candidate.status_reason,
            note_before=former,
            snoozed_before=candidate.snoozed_until,
            status=status,
            version=candidate.version + 1,
        )
        candidate.status, candidate.status_reason = status, redacted_line(reason)
        candidate.note = note
        candidate.version += 1
        candidate.save(update_fields=["status", "status_reason", "note", "version"])
        if candidate.has_own_wording:
            candidate.evidence.update(note=note)
            for touched in filter(None, (former, note)):
                count_people(touched)

    def create_note(self, draft: Revision) -> Note:
        draft.decision, draft.number = self.decision, 1
        draft.save()
        # It stays out of the index of active topics until `_apply` has made room for it.
        note = Note.objects.create(
            project=self.project,
            revision=draft,
            status=Note.Status.ARCHIVED,
            owner=self.decision.actor,
        )
        Revision.objects.filter(pk=draft.pk).update(note=note)
        draft.note = note
        self._changes[note.pk] = NoteChange(decision=self.decision, note=note)
        self.set_status(note, Note.Status.ACTIVE)
        self.decision.note = note
        return note

    def revise(self, note: Note, revision: Revision) -> None:
        """Make a draft, or one of its earlier revisions, the note's wording."""
        self._track(note)
        if revision.pk is None:
            latest = note.revisions.aggregate(latest=Max("number"))["latest"]
            revision.note, revision.decision, revision.number = note, self.decision, latest + 1
            revision.save()
        note.revision = revision

    def set_status(
        self, note: Note, status: str, *, reason: str = "", successor: Note | None = None
    ) -> None:
        self._track(note)
        note.status, note.status_reason, note.successor = status, redacted_line(reason), successor

    def supersede(self, notes: Iterable[Note], successor: Note) -> None:
        for old in notes:
            self.set_status(
                old, Note.Status.SUPERSEDED, reason=self.decision.reason, successor=successor
            )

    def confirm(self, note: Note) -> None:
        self._track(note)
        note.confirmed_at = self.decision.at

    def accept_share(
        self, note: Note, revision: Revision | None, project: Project | None = None
    ) -> None:
        """Have a project, by default this one, serve a revision of another's note, or None."""
        project = project or self.project
        shares = Share.objects.filter(note=note, project=project)
        ShareChange.objects.create(
            decision=self.decision,
            project=project,
            note=note,
            revision_before_id=shares.values_list("revision", flat=True).first(),
            revision=revision,
        )
        shares.delete()
        if revision:
            Share.objects.create(note=note, project=project, revision=revision)
        self._shared[project.pk].add(note)

    def _track(self, note: Note) -> None:
        self.notes[note.pk] = note
        if note.pk not in self._changes:
            self._changes[note.pk] = NoteChange(
                decision=self.decision,
                note=note,
                revision_before_id=note.revision_id,
                status_before=note.status,
                status_reason_before=note.status_reason,
                successor_before_id=note.successor_id,
                confirmed_before=note.confirmed_at,
            )
        if self.decision.note is None:
            self.decision.note = note

    def _apply(self) -> None:
        # All leave the unique index of active topics first, so that notes can swap topics.
        Note.objects.filter(pk__in=self.notes).update(status=Note.Status.ARCHIVED)
        for note in list(self.notes.values()):
            if note.is_active:
                self._make_room(note)
            self._save(note)
        NoteChange.objects.bulk_create(self._changes.values())
        if self.project.is_organisation:
            self._carry_to_every_project()
        else:
            self._carry_to_sharing_projects()
        publish_at_home(self.decision, self.notes.values(), self._shared.pop(self.project.pk, ()))
        for project in Project.objects.filter(pk__in=self._shared).order_by("pk"):
            publish_elsewhere(self.decision, project, self._shared[project.pk])
        self.decision.save()

    def _carry_to_sharing_projects(self) -> None:
        actor = self.decision.actor
        shares = Share.objects.filter(note__in=self.notes).select_related("project", "revision")
        for share in list(shares):
            note = share.note = self.notes[share.note_id]
            self._shared[share.project_id].add(note)
            if not note.is_active:
                continue
            before = self._changes[note.pk].revision_before or note.revision
            # An undo has already put back what the other project served.
            undoing = self.decision.action == Decision.Action.UNDO
            taken = (
                share.revision
                if undoing
                else revision_to_serve(share, before, note.revision, actor)
            )
            if taken != share.revision:
                self.accept_share(note, taken, share.project)
                share.revision = taken
            keep_offer_current(share, actor)

    def _carry_to_every_project(self) -> None:
        """Every one without an exception, which for a new rule is all of them."""
        for note in self.notes.values():
            wording = note.revision
            if note.is_active and (wording.developer_id or wording.kind == Kind.HANDOFF):
                raise Refused("An organisation's rule is for everyone, and cannot be a handoff.")
            if self._changes[note.pk].revision_before_id is None:
                Share.objects.bulk_create(
                    Share(project=project, note=note, revision=wording)
                    for project in repositories()
                )
            note.shares.update(revision=wording)
            for project_id in note.shares.values_list("project", flat=True):
                self._shared[project_id].add(note)

    def _make_room(self, note: Note) -> None:
        holder = self.project.notes.filter(
            status=Note.Status.ACTIVE, topic=note.revision.topic, scope_key=note.revision.scope_key
        ).first()
        if holder is None:
            return
        if not holder.revision.expired:
            raise TopicTaken(holder)
        self.set_status(holder, Note.Status.ARCHIVED, reason="Expired.")
        self._save(holder)

    def _save(self, note: Note) -> None:
        note.topic, note.scope_key = note.revision.topic, note.revision.scope_key
        note.version += 1
        note.marked_at = timezone.now()
        note.save(update_fields=_DECIDED_FIELDS)
        change = self._changes[note.pk]
        change.revision, change.status, change.version = note.revision, note.status, note.version


@contextmanager
def deciding(
    project: Project,
    actor: User,
    action: Decision.Action,
    *,
    reason: str = "",
    draft: Revision | None = None,
    source: Project | None = None,
) -> Iterator[OpenDecision]:
    """One decision. Any exception undoes all of it.

    `draft` is wording that the decision will compare with other notes: it is embedded before
    the lock is taken. `source` is a further project to lock, whose note is being accepted.
    """
    if draft:
        prepare(project, draft.statement)
    with transaction.atomic():
        project = _lock_with_sharers(project, source or project)
        member = project.memberships.filter(user=actor, user__is_active=True).first()
        if member is None or not member.can_propose:
            raise PermissionDenied(f"You cannot make decisions in {project}.")
        decision = Decision.objects.create(
            project=project,
            actor=actor,
            action=action,
            reason=redacted_line(reason),
            version=project.version,
        )
        open_decision = OpenDecision(member, decision)
        yield open_decision
        open_decision._apply()


def _lock_with_sharers(project: Project, source: Project) -> Project:
    while True:
        with transaction.atomic():
            locked = lock_projects({project.pk, source.pk, *_sharing_with(project)})
            if _sharing_with(project) <= locked.keys():
                return locked[project.pk]
            # Another accepted a note while we waited. Let go, to lock them all in id order.
            transaction.set_rollback(True)


def _sharing_with(project: Project) -> set[int]:
    """Now or in the past, since an undo or a roll back can bring a share back."""
    if project.is_organisation:
        return set(repositories().values_list("pk", flat=True))
    now, past = (
        table.filter(Q(project=project) | Q(note__project=project)).values_list(
            "project", "note__project"
        )
        for table in (Share.objects, ShareChange.objects)
    )
    pairs = now.union(past)
    return {project_id for pair in pairs for project_id in pair}


def require_reason(reason: str, question: str) -> str:
    if not redacted_line(reason):
        raise Refused(question)
    return reason
