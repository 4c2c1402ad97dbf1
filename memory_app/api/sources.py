"""What `memory learn` sends: review threads, commits and documents, to be read like sessions."""

from typing import Annotated, Literal

from django.core.exceptions import ValidationError
from django.urls import reverse
from ninja import Path, Router
from pydantic import BaseModel, Field

from memory_app.api.auth import ApiRequest, writer
from memory_app.api.recall import Text, Time
from memory_app.capture.models import Session
from memory_app.capture.sources import Source, SourcePost, store_sources, unseen_among
from memory_app.pipeline.choosing import has_model
from memory_app.pipeline.repository.decision_records import end_record
from memory_app.pipeline.sessions.estimates import tokens_for_sources
from memory_app.pipeline.sessions.leases import wake_distiller
from memory_app.public_urls import public_url

router = Router(tags=["learn"])

MOST_POSTS = 2000  # in one request
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{16,64}$")]
Place = Annotated[Text, Field(max_length=500)]
Words = Annotated[str, Field(max_length=200_000)]


class PreviewIn(BaseModel):
    sizes: dict[Digest, Annotated[int, Field(ge=0, le=10**7)]] = Field(
        max_length=5000, description="Each source's characters, by its id."
    )


class PreviewOut(BaseModel):
    new: list[str]
    tokens: int = Field(description="An estimate for reading the new ones.")
    has_model: bool
    default_branch: str
    model_url: str
    review_url: str


class PostIn(BaseModel):
    id: Digest
    author: Text = Field("", max_length=100)
    text: Words
    at: Time | None = None
    link: Place = Field("", description="A web address, or a document's path.")


class SourceIn(BaseModel):
    id: Digest = Field(description="The same source sent again, by anyone, is passed over.")
    title: Place
    context: Words = Field("", description="Nobody's words, such as the lines under review.")
    paths: list[Place] = Field([], max_length=10)
    posts: list[PostIn] = Field(min_length=1, max_length=50)
    replaces: list[Place] = Field([], max_length=20, description="The records it supersedes.")


class SourcesIn(BaseModel):
    kind: Session.Source
    sources: list[SourceIn] = Field(min_length=1, max_length=100)


class SourcesOut(BaseModel):
    stored: int


class EndedRecord(BaseModel):
    path: Place
    status: Literal["superseded", "deprecated", "rejected"]
    by: Place = ""


class EndedIn(BaseModel):
    records: list[EndedRecord] = Field(max_length=2000)


class EndedOut(BaseModel):
    proposed: list[str]


@router.post("sources/preview", response=PreviewOut, summary="Which sources are new, and the cost")
def preview(request: ApiRequest, slug: Path[str], body: PreviewIn) -> PreviewOut:
    project = writer(request.auth, slug).project
    new = unseen_among(project, list(body.sizes))
    return PreviewOut(
        new=new,
        tokens=tokens_for_sources(sum(body.sizes[name] for name in new)),
        has_model=has_model(),
        default_branch=project.default_branch,
        model_url=public_url(reverse("model-setup")),
        review_url=public_url(reverse("first-review", args=[project.slug])),
    )


@router.post("sources", response=SourcesOut, summary="Upload sources to be read")
def upload(request: ApiRequest, slug: Path[str], body: SourcesIn) -> SourcesOut:
    member = writer(request.auth, slug)
    if sum(len(each.posts) for each in body.sources) > MOST_POSTS:
        raise ValidationError(f"Send at most {MOST_POSTS:,} posts at a time.")
    sources = [
        Source(
            posts=[SourcePost(**dict(post)) for post in each.posts],
            **each.model_dump(exclude={"posts"}),
        )
        for each in body.sources
    ]
    stored = store_sources(member, body.kind, sources)
    wake_distiller()
    return SourcesOut(stored=stored)


@router.post("sources/ended", response=EndedOut, summary="Decision records that no longer hold")
def ended(request: ApiRequest, slug: Path[str], body: EndedIn) -> EndedOut:
    member = writer(request.auth, slug)
    cards = [
        card
        for record in body.records
        for card in end_record(member.project, member.user, record.path, record.status, record.by)
    ]
    return EndedOut(proposed=[public_url(card.get_absolute_url()) for card in cards])
