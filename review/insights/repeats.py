"""Corrections that developers had to make although memory or a rule file covered them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import F, OuterRef, Q, QuerySet, Subquery, TextChoices
from django.db.models.functions import Coalesce
from django.urls import reverse

from memory_app.capture.models import Event, Session
from memory_app.notes.models import Candidate, CandidateChange, Delivery, Evidence, Note
from memory_app.pipeline.models import Likeness
from memory_app.recall.models import Receipt
from memory_app.recall.queries import batches
from memory_app.teams.models import Project
from review.grooming.models import Finding

ENFORCE = "Route to a hook or lint rule"
DECIDED = "See what was decided"
_RULE_FILE = re.compile(r"Already in (.+):\d+\.")
# Files that only some agents load. AGENTS.md is not among them: the others can be told to.
_READERS = {
    "claude": {"claude-code", "copilot"},
    "gemini": {"gemini", "copilot"},
    "cursor": {"cursor"},
    "instructions.md": {"copilot"},
}


class Case(TextChoices):
    NOT_SERVED = "not_served", "Not served"
    IGNORED = "ignored", "Served and ignored"
    CONTRADICTED = "contradicted", "Contradicted"


@dataclass(frozen=True)
class Diagnosis:
    case: Case
    why: str
    remedy: str
    url: str
    about: Note | Candidate | None = None  # if the remedy is a decision, posted to `url`
    then: str = ""  # the page that follows it


@dataclass(frozen=True)
class Repeat:
    evidence: Evidence
    statement: str
    note: Note | None
    diagnosis: Diagnosis


def repeats_since(project: Project, since: datetime) -> list[Repeat]:
    """Newest first. Words that a merge copied from one note to another count once."""
    said = Evidence.objects.filter(session__project=project, role=Event.Role.HUMAN, at__gte=since)
    said = said.select_related("session", "speaker", "candidate__project")
    found = [*_of_rule_files(said), *_of_notes(project, said), *_reversals(said)]
    once = {repeat.evidence.key: repeat for repeat in found}
    return sorted(once.values(), key=lambda repeat: repeat.evidence.at, reverse=True)


def _of_notes(project: Project, said: QuerySet[Evidence]) -> Iterator[Repeat]:
    rows = said.filter(
        Q(candidate=None) | Q(candidate__status=Candidate.Status.MERGED),
        note__status=Note.Status.ACTIVE,
        at__gt=F("note__created_at"),
    )
    repeated = list(rows.select_related("note__revision", "note__project"))
    receipts = _receipts(project, {each.session for each in repeated if each.session})
    disputes = project.findings.open().filter(kind=Finding.Kind.CONTRADICTION).with_notes()
    disputed = {note: finding for finding in disputes for note in finding.notes}
    for evidence in repeated:
        note, session = evidence.note, evidence.session
        if note and session:
            own = receipts[session.user_id, session.external_id]
            diagnosis = _diagnose(note, evidence, own, disputed.get(note))
            yield Repeat(evidence, note.revision.statement, note, diagnosis)


def _receipts(project: Project, sessions: set[Session]) -> dict[tuple[int, str], list[Receipt]]:
    found = defaultdict(list)
    for ids in batches({session.external_id for session in sessions}):
        for receipt in project.receipts.filter(session__in=ids):
            found[receipt.user_id, receipt.session].append(receipt)
    return found


def _diagnose(
    note: Note, evidence: Evidence, receipts: list[Receipt], dispute: Finding | None
) -> Diagnosis:
    earlier = [receipt for receipt in receipts if receipt.at <= evidence.at]
    if dispute:
        why = "Another note or a rule file says the opposite."
        return Diagnosis(Case.CONTRADICTED, why, "Reopen it", dispute.get_absolute_url())
    if any(note.public_id in receipt.served for receipt in earlier):
        why = "The agent had the note, and still had to be told."
        return Diagnosis(Case.IGNORED, why, ENFORCE, _route("note-route", note))
    if not earlier:
        why = "The session had not asked for memory, so its agent may not be connected."
        connect = reverse("connect", args=[note.project.slug])
        return Diagnosis(Case.NOT_SERVED, why, "Connect the agent", connect)
    return _why_left_out(note, evidence, earlier)


def _why_left_out(note: Note, evidence: Evidence, receipts: list[Receipt]) -> Diagnosis:
    revision, here = note.revision, note.get_absolute_url()

    def edit(why: str, remedy: str = "Mend its scope") -> Diagnosis:
        return Diagnosis(Case.NOT_SERVED, why, remedy, f"{here}?open=edit")

    if revision.expires_at and revision.expires_at <= evidence.at:
        return edit("The note had expired.", "Extend it")
    if revision.branch not in ("", *(receipt.branch for receipt in receipts)):
        return edit(f"The note is only for the branch `{revision.branch}`.")
    if revision.developer_id not in (None, evidence.speaker_id):
        return edit("The note is only for another developer.")
    if revision.delivery == Delivery.SEARCH:
        return edit("The note is search-only, and the agent did not find it.", "Serve it")
    if revision.paths and not any(note.public_id in receipt.cut for receipt in receipts):
        scope = ", ".join(f"`{glob}`" for glob in revision.paths)
        return edit(f"The session was not working in the note’s scope, {scope}.")
    if not any(receipt.left_out for receipt in receipts):
        return edit("The note reached memory after the session had begun.", "Open the note")
    if revision.always_served:
        return edit("The note did not fit the budget then. It is always served now.", "Open it")
    why = "The note did not fit the budget."
    return Diagnosis(Case.NOT_SERVED, why, "Pin it", f"{here}pin/", about=note)


def _of_rule_files(said: QuerySet[Evidence]) -> Iterator[Repeat]:
    """Agents load these themselves, so there are no receipts. A backfill may predate the line."""
    # Such a card never joins the queue. If a lead has since brought it back, the log says why.
    then = CandidateChange.objects.filter(candidate=OuterRef("candidate")).order_by("pk")
    why = Coalesce(Subquery(then.values("status_reason_before")[:1]), "candidate__status_reason")
    rows = said.filter(session__backfill=False).annotate(held_back=why)
    for evidence in rows.filter(held_back__startswith="Already in "):
        card = evidence.candidate
        if card and (named := _RULE_FILE.fullmatch(evidence.held_back)):
            yield Repeat(evidence, card.statement, None, _blame(card, evidence.agent, named[1]))


def _blame(card: Candidate, agent: str, file: str) -> Diagnosis:
    here = card.get_absolute_url()
    if _loads(agent, file):
        why = f"`{file}` says so, and the agent still had to be told."
        found = Diagnosis(Case.IGNORED, why, ENFORCE, _route("route", card))
    else:
        why = f"It is in `{file}`, which {agent} does not load."
        found = Diagnosis(Case.NOT_SERVED, why, "Make it a note", here)
    if card.is_pending:
        return found
    if _RULE_FILE.fullmatch(card.status_reason):
        return replace(found, url=f"{here}restore/", about=card, then=found.url)
    return replace(found, remedy=DECIDED, url=here)


def _loads(agent: str, file: str) -> bool:
    name = "/".join(part for part in file.lower().split("/") if "." in part)
    return all(agent in agents for mark, agents in _READERS.items() if mark in name)


def _reversals(said: QuerySet[Evidence]) -> Iterator[Repeat]:
    """A developer told their agent the opposite of a note or a reference."""
    at_odds = Likeness.objects.filter(
        card__in=said.values("candidate"), label=Likeness.Label.CONTRADICTION
    )
    rows = at_odds.exclude(note=None).select_related("note__revision", "note__project")
    against = {row.card_id: row.note for row in rows}
    flagged = Q(candidate__hint=Candidate.Hint.CONTRADICTION, session__backfill=False)
    for evidence in said.filter(flagged | Q(candidate__in=rows.values("card"))):
        card, note = evidence.candidate, against.get(evidence.candidate_id or 0)
        if card and not (note and evidence.at <= note.created_at):
            why = f"A developer said the opposite{'' if note else ' of a rule file'}."
            remedy = "Reopen it" if card.is_pending else DECIDED
            diagnosis = Diagnosis(Case.CONTRADICTED, why, remedy, card.get_absolute_url())
            yield Repeat(evidence, (note.revision if note else card).statement, note, diagnosis)


def _route(name: str, subject: Note | Candidate) -> str:
    return f"{reverse(name, args=[subject.project.slug, subject.public_id])}?to=hook"


def by_cause(repeats: list[Repeat]) -> list[list[Repeat]]:
    """Those with the same subject and remedy together, the most repeated first."""
    groups = defaultdict(list)
    for repeat in repeats:
        groups[repeat.statement, repeat.diagnosis.case, repeat.diagnosis.remedy].append(repeat)
    return sorted(groups.values(), key=len, reverse=True)
