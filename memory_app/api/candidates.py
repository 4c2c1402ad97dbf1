"""Reading the queue, and proposing."""

from datetime import date, datetime
from typing import Annotated, Literal, Self, cast

from django.core.exceptions import ValidationError
from django.db.models import Prefetch
from django.utils import timezone
from ninja import Path, Query, Router, Schema
from pydantic import BaseModel, ConfigDict, Field

from memory_app.api.auth import ApiRequest, reader, writer
from memory_app.api.proposals import propose
from memory_app.api.recall import Time
from memory_app.notes.content import LONGEST_ITEM, MOST_ITEMS, Edits
from memory_app.notes.models import Candidate, Confidence, Evidence, Kind
from memory_app.notes.models.content import (
    BRANCH_LIMIT,
    END_CONDITION_LIMIT,
    LINK_LIMIT,
    REASON_LIMIT,
    STATEMENT_LIMIT,
    TOPIC_LIMIT,
)
from memory_app.notes.privacy import readable_candidates
from memory_app.pipeline.queue.folding import Placement
from memory_app.public_urls import public_url

router = Router(tags=["candidates"])

MOST_QUOTES = 50
Items = Annotated[
    list[Annotated[str, Field(max_length=LONGEST_ITEM)]], Field(max_length=MOST_ITEMS)
]


class GuardIn(BaseModel):
    """What an agent's tool call is refused for. Only a reviewer can make it strict."""

    model_config = ConfigDict(extra="forbid")

    commands: Items = Field([], description="Wildcards over one simple command: npm install*")
    paths: Items = Field([], description="Globs of files not to edit.")
    text: Items = Field([], description="Literal text not to add within the note's paths.")


class CandidateIn(BaseModel):
    """There is no field for status, delivery or pin: only a reviewer sets those."""

    model_config = ConfigDict(extra="forbid", use_enum_values=True)

    statement: str | None = Field(None, max_length=STATEMENT_LIMIT)
    kind: Kind | None = None
    reason: str | None = Field(None, max_length=REASON_LIMIT)
    topic: str | None = Field(
        None, max_length=TOPIC_LIMIT, description="Such as testing/redis-needed."
    )
    paths: Items | None = Field(None, description="Globs. By default, the whole project.")
    branch: str | None = Field(None, max_length=BRANCH_LIMIT)
    only_me: bool = Field(False, description="Serve it only to the token's owner.")
    applies_when: Items | None = None
    link: str | None = Field(
        None, max_length=LINK_LIMIT, description="A task, pull request or commit."
    )
    confidence: Literal["low", "medium", "high"] | None = None
    expires_at: Time | None = None
    end_condition: str | None = Field(None, max_length=END_CONDITION_LIMIT)
    review_on: date | None = None
    handoff: dict[Literal["files", "open_items", "verified", "pick_up"], Items] | None = None
    guard: GuardIn | None = None
    quote: str = Field("", max_length=STATEMENT_LIMIT, description="Evidence for the reviewer.")
    operation: Literal["add", "update", "supersede", "retire"] = "add"
    note: str = Field("", max_length=20, description="The id of the note to change.")

    def edits(self) -> Edits:
        given = self.model_dump(include=set(Edits.__annotations__), exclude_none=True)
        if self.confidence:
            given["confidence"] = Confidence[self.confidence.upper()]
        return cast(Edits, given)


class EvidenceOut(BaseModel):
    quote: str
    speaker: str
    author: str = Field(description="Of a review comment or commit, which `speaker` uploaded.")
    role: str
    agent: str
    session: str | None
    place: str
    at: datetime

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        return cls(
            quote=evidence.quote,
            speaker=evidence.speaker.username,
            author=evidence.author,
            role=evidence.role,
            agent=evidence.agent,
            session=evidence.session.public_id if evidence.session else None,
            place=evidence.place,
            at=evidence.at,
        )


class CandidateOut(BaseModel):
    id: str
    url: str
    version: int
    status: str
    status_reason: str
    operation: str
    note: str | None = Field(description="The note that it changes, or that it became.")
    statement: str
    reason: str
    kind: str
    topic: str
    paths: list[str]
    branch: str
    confidence: str
    risk: str
    expires_at: datetime | None
    end_condition: str
    handoff: dict[str, list[str]]
    guard: dict[str, list[str] | bool]
    author: str
    created_at: datetime
    evidence: list[EvidenceOut]


class ProposedOut(CandidateOut):
    outcome: Placement


class CandidatesOut(BaseModel):
    items: list[CandidateOut]
    count: int


class CandidatesIn(Schema):
    status: Candidate.Status | Literal["all"] = Candidate.Status.PENDING
    kind: Kind | None = None
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


def _described(card: Candidate, quotes: list[Evidence]) -> dict[str, object]:
    note = card.note or card.target_note
    worked_out = {
        "id": card.public_id,
        "url": public_url(card.get_absolute_url()),
        "note": note.public_id if note else None,
        "confidence": card.get_confidence_display().lower(),
        "author": card.author.username,
        "evidence": [EvidenceOut.of(evidence) for evidence in quotes],
    }
    stored = CandidateOut.model_fields.keys() - worked_out.keys()
    return {name: getattr(card, name) for name in stored} | worked_out


@router.get("candidates", response=CandidatesOut)
def list_candidates(request: ApiRequest, slug: Path[str], query: Query[CandidatesIn]) -> object:
    """Candidates, oldest first, each with its earliest quotes."""
    cards = readable_candidates(reader(request.auth, slug)).order_by("pk")
    if query.status != "all":
        cards = cards.filter(status=query.status)
    if query.kind:
        cards = cards.filter(kind=query.kind)
    quotes = Evidence.objects.select_related("speaker", "session").defer("excerpt")[:MOST_QUOTES]
    page = cards.select_related("author", "note", "target__note").prefetch_related(
        Prefetch("evidence", quotes, to_attr="quotes")
    )[query.offset : query.offset + query.limit]
    return {"items": [_described(card, card.quotes) for card in page], "count": cards.count()}


@router.post("candidates", response=ProposedOut)
def propose_candidate(request: ApiRequest, slug: Path[str], body: CandidateIn) -> object:
    """Propose a note, or a change to one. A repeat answers with the candidate that it joined."""
    member = writer(request.auth, slug)
    if body.expires_at and body.expires_at <= timezone.now():
        raise ValidationError({"expires_at": "That time has passed."})
    if body.kind == Kind.HANDOFF and body.expires_at:
        raise ValidationError({"expires_at": "A handoff ends seven days after it is approved."})
    if body.kind != Kind.HANDOFF and body.handoff:
        raise ValidationError({"handoff": 'This is only for the kind "handoff".'})
    edits = body.edits()
    if body.only_me:
        edits["developer"] = member.user
    done = propose(member, edits, operation=body.operation, note_id=body.note, quote=body.quote)
    card = Candidate.objects.get(pk=done.candidate.pk)
    quotes = list(card.evidence.select_related("speaker", "session")[:MOST_QUOTES])
    return _described(card, quotes) | {"outcome": done.outcome}
