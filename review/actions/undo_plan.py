"""Whether a decision can be undone, and what that would do. Nothing here writes.

A later decision about the same notes or cards is an obstacle only while it stands, so a run of
decisions can be undone in reverse.
"""

from typing import Any

from django.db.models import QuerySet

from memory_app.notes.models import (
    Candidate,
    CandidateChange,
    Decision,
    Note,
    Publication,
    Revision,
    Share,
    ShareChange,
)
from memory_app.recall.models import Conflict
from memory_app.recall.neighbours import Neighbour
from review.actions.following import describe_effect
from review.actions.publishing_checks import contradictions
from review.actions.refusals import Refused
from review.actions.restoring import (
    NO_ROOM,
    NoteRestore,
    beyond_budget,
    effects_everywhere,
    obstacle_to,
    published_in,
)

Status = Note.Status


class UndoPlan:
    """What undoing a decision would do. Making one raises Refused if it cannot be undone."""

    def __init__(self, decision: Decision) -> None:
        self.decision = _in_force(decision)
        self.project = decision.project
        self.original = self.decision
        while self.original.undoes:
            self.original = self.original.undoes
        self.note_changes = list(
            self.decision.note_changes.select_related("note__project", "revision_before")
        )
        self.card_changes = list(self.decision.candidate_changes.select_related("candidate"))
        shares = self.decision.share_changes.select_related("note__project", "project")
        self.share_changes = [change for change in shares if self._still_ours(change)]
        if not (self.note_changes or self.card_changes or shares):
            raise Refused(
                f"It changed nothing that can be put back here. {decision.reason}".strip()
            )
        if obstacles := self._later_changes(list(shares)):
            raise Refused(" ".join(obstacles))
        self.steps = self._steps()
        if obstacles := self._without_room():
            raise Refused(" ".join(obstacles))
        self.contradicted = {
            step.note: found for step in self.steps if (found := self._contradicted_on_return(step))
        }

    def _still_ours(self, change: ShareChange) -> bool:
        """False if another project followed the note's new wording, and has changed it since."""
        follower = change.project != self.project and bool(self.note_changes)
        share = Share.objects.filter(note=change.note, project=change.project)
        return not follower or share.filter(revision=change.revision_id).exists()

    def _later_changes(self, share_changes: list[ShareChange]) -> list[str]:
        said = [
            _later_decision(change.note.changes.all(), self.decision, f"note {change.note}")
            for change in self.note_changes
            if change.note.version != change.version
        ]
        said += [
            _later_decision(change.candidate.changes.all(), self.decision, "this card")
            or _card_moved_on(change)
            for change in self.card_changes
        ]
        for change in [] if self.note_changes else share_changes:
            same = ShareChange.objects.filter(note=change.note, project=change.project)
            said.append(_later_decision(same, self.decision, f"note {change.note}"))
        return list(filter(None, said))

    def _steps(self) -> list[NoteRestore]:
        then = {
            change.note: change.revision_before if change.status_before == Status.ACTIVE else None
            for change in self.note_changes
        }
        for change in self.share_changes:
            if change.project == self.project:
                then[change.note] = accepted_before(change)
            else:  # it was shared, and stays as it is here
                then.setdefault(
                    change.note, change.note.revision if change.note.is_active else None
                )
        now = published_in(self.project, then)
        steps = [NoteRestore(note, now.get(note.pk), revision) for note, revision in then.items()]
        for step in steps:
            if step.then != step.now:
                step.obstacle = obstacle_to(step.note, step.then, self.project)
            if step.note.project == self.project:
                step.elsewhere = self._effects_elsewhere(step)
        return steps

    def _without_room(self) -> list[str]:
        possible = [step for step in self.steps if not step.obstacle]
        said = [f"{step.note}: {NO_ROOM}" for step in beyond_budget(self.project, possible)]
        moving = [step.note.pk for step in self.steps]
        others = self.project.notes.filter(status=Status.ACTIVE).exclude(pk__in=moving)
        for step in self.steps:
            if (then := step.then) and step.note.project == self.project:
                holder = others.filter(topic=then.topic, scope_key=then.scope_key).first()
                if holder and not holder.revision.expired:
                    said.append(f"{holder} has taken the topic of {step.note}, {then.topic}.")
        return said

    def _effects_elsewhere(self, step: NoteRestore) -> list[str]:
        if self.project.is_organisation:
            return effects_everywhere(step)
        held = {share.project: share.revision for share in step.note.shares.order_by("project")}
        back = {c.project: accepted_before(c) for c in self.share_changes if c.note == step.note}
        effects = (
            describe_effect(project, held.get(project) if step.now else None, accepted, step.then)
            for project, accepted in (held | back).items()
        )
        return list(filter(None, effects))

    def _contradicted_on_return(self, step: NoteRestore) -> list[Neighbour]:
        """The opposite of a note may have been approved while it was away."""
        returns = step.brings_back_words and not step.obstacle and step.note.project == self.project
        if not (step.then and returns):
            return []
        found = contradictions(self.project, step.then, ignoring=[each.note for each in self.steps])
        return [near for near in found if not self._stood_together(step.then, near)]

    def _stood_together(self, revision: Revision, near: Neighbour) -> bool:
        """Whether both were live before the decision. Grooming then takes the pair up again."""
        if near.reference:
            return Conflict.objects.filter(revision=revision, reference=near.reference).exists()
        rows = Publication.objects.filter(project=self.project, note=near.note)
        before = rows.at(self.decision.version - 1)
        return before.filter(revision__statement=near.statement).exists()


def can_undo(decision: Decision) -> bool:
    try:
        UndoPlan(decision)
    except Refused:
        return False
    return True


def _in_force(decision: Decision) -> Decision:
    """The decision itself, or the latest undo of its undo, which did the same work again."""
    decision = Decision.objects.get(pk=decision.pk)
    if not decision.stands:
        raise Refused("That decision has already been undone.")
    return decision.undo_chain[-1]


def _later_decision(changes: QuerySet[Any], decision: Decision, item: str) -> str:
    """A sentence on the latest decision after this one that changed the item and still stands."""
    made = changes.filter(decision__gt=decision).values("decision")
    later = {each.pk: each for each in Decision.objects.filter(pk__in=made).order_by("pk")}
    while later:
        _, latest = later.popitem()
        if later.pop(latest.undoes_id or 0, None) is None:
            where = "" if latest.project_id == decision.project_id else f" in {latest.project}"
            done = f"{latest.actor} undid a decision about" if latest.undoes_id else latest
            return f"Since then, {done} {item}{where}. Undo that first."
    return ""


def _card_moved_on(change: CandidateChange) -> str:
    """Workers and authors change cards too, without a decision."""
    card = change.candidate
    if not card.fingerprint:
        return "The card's text has been erased with its session."
    if card.status not in (change.status, change.status_before) and not offer_is_over(change):
        return f"The card is now {card.status}. {card.status_reason}".strip()
    return ""


def offer_is_over(change: CandidateChange) -> bool:
    """Whether an offer to share was closed since, because its note changed. It blocks no undo."""
    card, replaced = change.candidate, Candidate.Status.REPLACED
    closed_since = card.status == replaced and change.status != replaced
    return card.operation == Candidate.Operation.SHARE and closed_since


def accepted_before(change: ShareChange) -> Revision | None:
    """An organisation's rule comes back in today's wording, which is its keepers' to decide."""
    if change.revision_before and change.note.project.is_organisation:
        return change.note.revision
    return change.revision_before
