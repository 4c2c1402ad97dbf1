"""The checks on wording that is about to be published: high risk, contradiction."""

from collections.abc import Collection

from django.db.models import Q

from memory_app.judging.same_words import opposite_negation
from memory_app.notes.content import copy_content, redacted_line
from memory_app.notes.models import Decision, Delivery, Kind, Link, Note, Revision
from memory_app.recall.neighbours import Neighbour, neighbours
from memory_app.teams.access import require_lead
from memory_app.teams.models import Project
from review.actions.drafting import Answers, says_the_same
from review.actions.permissions import require_decider
from review.actions.refusals import Contradicts, HighRisk
from review.actions.transaction import OpenDecision

Action = Decision.Action


def publish_new(
    open_decision: OpenDecision,
    draft: Revision,
    answers: Answers,
    *,
    replacing: Collection[Note] = (),
) -> Note:
    """A new note, which supersedes those that it replaces."""
    check_risk(open_decision, draft, answers)
    require_decider(open_decision.member, draft, *(note.revision for note in replacing))
    overruled = check_contradictions(open_decision, draft, answers, ignoring=replacing)
    note = open_decision.create_note(draft)
    open_decision.supersede(replacing, note)
    record_both_hold(note, overruled)
    return note


def publish_revision(
    open_decision: OpenDecision,
    note: Note,
    draft: Revision,
    answers: Answers,
    *,
    replacing: Collection[Note] = (),
) -> None:
    """New wording or standing for a note. What was already live is not questioned again."""
    current = note.revision
    already_live = note.is_live and says_the_same(current, draft)
    if not (already_live and _carry_over_risk_answer(current, draft)):
        check_risk(open_decision, draft, answers)
    require_decider(open_decision.member, current, draft, *(other.revision for other in replacing))
    if not already_live:
        overruled = check_contradictions(open_decision, draft, answers, ignoring=[note, *replacing])
        record_both_hold(note, overruled)
    open_decision.revise(note, draft)
    open_decision.supersede(replacing, note)


def _carry_over_risk_answer(current: Revision, draft: Revision) -> bool:
    """Apply a lead's earlier answer about these words. False if they must be asked again."""
    if current.risk_overruled:
        draft.risk, draft.risk_overruled = "", True
    return not draft.risk or (current.risk == draft.risk and draft.is_rule)


def check_risk(open_decision: OpenDecision, draft: Revision, answers: Answers) -> None:
    if not draft.risk:
        return
    if not (answers.risk and redacted_line(answers.risk_reason)):
        raise HighRisk(draft.risk)
    require_lead(open_decision.member)
    if answers.risk == "confirm":
        open_decision.explain(
            f"Confirmed as a high-risk rule ({draft.risk}): {answers.risk_reason}"
        )
        draft.delivery, draft.pinned = Delivery.RULE, False
    else:
        open_decision.explain(f"Overruled the high-risk flag ({draft.risk}): {answers.risk_reason}")
        draft.risk, draft.risk_overruled = "", True


def contradictions(
    project: Project, draft: Revision, ignoring: Collection[Note] = ()
) -> list[Neighbour]:
    found = [] if draft.kind == Kind.HANDOFF else neighbours(project, draft, ["contradiction"])
    if not found:
        return []
    links = Link.objects.filter(
        Q(source__in=ignoring) | Q(target__in=ignoring), relation=Link.Relation.BOTH_HOLD
    )
    settled = {note_id for pair in links.values_list("source", "target") for note_id in pair}
    settled |= {note.pk for note in ignoring}
    return [near for near in found if not (near.note and near.note.pk in settled)]


def check_contradictions(
    open_decision: OpenDecision,
    draft: Revision,
    answers: Answers,
    *,
    ignoring: Collection[Note] = (),
) -> list[Neighbour]:
    """Refuse a contradiction unless the reviewer says why both hold. Returns those found."""
    found = contradictions(open_decision.project, draft, ignoring) or _judged_before_editing(
        open_decision, draft, ignoring
    )
    if found and not redacted_line(answers.both_hold):
        raise Contradicts(found)
    if found:
        names = ", ".join(str(neighbour.note or neighbour.reference) for neighbour in found)
        open_decision.explain(f"Holds alongside {names}: {answers.both_hold}")
    return found


def _judged_before_editing(
    open_decision: OpenDecision, draft: Revision, ignoring: Collection[Note]
) -> list[Neighbour]:
    """No model has seen the reviewer's wording, so its verdict on the card's wording stands."""
    card, publishes_card = open_decision.decision.candidate, (Action.APPROVE, Action.SUPERSEDE)
    if (
        not card
        or card.fingerprint == draft.fingerprint
        or open_decision.decision.action not in publishes_card
    ):
        return []
    unedited = copy_content(draft, Revision())
    unedited.statement, unedited.fingerprint = card.statement, card.fingerprint
    found = contradictions(open_decision.project, unedited, ignoring)
    return [near for near in found if not opposite_negation(card.statement, near.statement)]


def record_both_hold(note: Note, overruled: list[Neighbour]) -> None:
    for other in filter(None, (neighbour.note for neighbour in overruled)):
        Link.objects.get_or_create(source=note, target=other, relation=Link.Relation.BOTH_HOLD)
