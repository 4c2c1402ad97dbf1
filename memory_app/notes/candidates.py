"""Making a valid candidate. Folding and ranking it is the pipeline's job."""

import re
from itertools import count

from django.core.exceptions import ValidationError
from django.db.models import Q

from memory_app.distill.topics import suggest_topic
from memory_app.notes.content import Edits, copy_content, edit_content, redacted_line
from memory_app.notes.models import Candidate, Kind, Reference, Revision
from memory_app.teams.models import Project, User

# One topic for all, so that each branch and developer has a single active handoff.
HANDOFF_TOPIC = "handoff/latest"
# These wait for their author. The suspension of a handoff is for the leads, like any other.
IN_HANDOFF_LANE = Q(kind=Kind.HANDOFF, operation=Candidate.Operation.ADD)
LONGEST_STEM = 94  # a topic holds 100 characters, its number included


def build_candidate(
    project: Project,
    author: User,
    source: str,
    edits: Edits,
    *,
    operation: str = Candidate.Operation.ADD,
    target: Revision | None = None,
) -> Candidate:
    """An unsaved candidate. One with a target starts from that revision's content."""
    candidate = Candidate(
        project=project, author=author, source=source, operation=operation, target=target
    )
    if target:
        copy_content(target, candidate)
        if operation == Candidate.Operation.SUPERSEDE:
            candidate.guard = {}  # it enforces the rule that is being replaced
    else:
        candidate.kind = Kind.FACT
    if not (edits.get("topic") or candidate.topic):
        edits = edits | {"topic": default_topic(project, edits)}
    edit_content(candidate, edits)
    if candidate.kind == Kind.HANDOFF:
        candidate.topic = HANDOFF_TOPIC
    return candidate


def default_topic(project: Project, edits: Edits) -> str:
    statement = redacted_line(edits.get("statement", ""))
    if not statement:
        raise ValidationError({"statement": "Write the statement."})
    topic = suggest_topic(statement, edits.get("kind", Kind.FACT), edits.get("paths", ()))
    return free_topic(project, topic)


def free_topic(project: Project, topic: str) -> str:
    """The topic, numbered if any note or card has had it: an archived one may be restored.

    A suggestion is a guess, so it must never be what makes two notes collide.
    """
    stem = topic[:LONGEST_STEM]
    taken = {
        name
        for rows in (project.notes, project.candidates)
        for name in rows.filter(topic__startswith=stem).values_list("topic", flat=True)
    }
    numbered = (topic if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in numbered if name not in taken)


def leave_to_rule_file(card: Candidate, reference: Reference) -> None:
    """Keep a card that repeats a rule file's line out of the queue. It is not saved."""
    card.status, card.status_reason = Candidate.Status.ROUTED, f"Already in {reference}."


def rule_file_left_to(card: Candidate) -> str:
    """The path of the file that `leave_to_rule_file` named, or "". Only the reason records it."""
    named = re.fullmatch(r"Already in (.+):\d+\.", card.status_reason)
    return named[1] if named and card.status == Candidate.Status.ROUTED else ""
