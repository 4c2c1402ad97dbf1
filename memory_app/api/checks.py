"""The two halves of `memory check`: what to look for, and what was found."""

from typing import Annotated, Literal

from django.core.exceptions import ValidationError
from django.utils import timezone
from ninja import Path, Router
from pydantic import BaseModel, Field

from memory_app.api.auth import ApiRequest, reader, writer
from memory_app.api.guards import GuardedNote, guarded_notes
from memory_app.api.recall import Time
from memory_app.common.missing import Missing, Sought
from memory_app.common.rule_paths import is_team_rule_file
from memory_app.pipeline.models import LastCheck
from memory_app.pipeline.repository.branches import follow_branch
from memory_app.pipeline.repository.drift import checked_notes, record_missing, reliances
from memory_app.pipeline.repository.references import (
    forget_rule_file,
    read_rule_file,
    store_rule_file,
)
from memory_app.public_urls import public_url
from memory_app.teams.models import Membership
from memory_app.waking import wake

router = Router(tags=["check"])

Name = Annotated[str, Field(max_length=500)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


class SoughtOut(BaseModel):
    kind: Literal["file", "scope", "symbol", "npm", "make", "just", "package"]
    name: Name


class NoteOut(BaseModel):
    id: str
    statement: str
    branch: str
    url: str
    seek: list[SoughtOut]


class PlanOut(BaseModel):
    default_branch: str
    version: int
    notes: list[NoteOut]
    guarded: list[GuardedNote]
    branches: dict[str, str] = Field(description="Those with notes, and their last patch id.")


class MissingIn(SoughtOut):
    renamed: Name = ""


class NoteIn(BaseModel):
    id: Name
    misses: Annotated[list[MissingIn], Field(fail_fast=True)] | None = Field(
        description="Null if a shallow clone cannot tell."
    )


class RuleFileIn(BaseModel):
    path: Name
    text: str | None = Field(description="Null if it is there but unreadable.")


class BranchIn(BaseModel):
    name: Name
    state: Literal["merged", "open", "gone"]
    committed_at: Time | None = None


class ReportIn(BaseModel):
    commit: Hash = Field(description="Of the default branch.")
    committed_at: Time
    version: int = Field(description="From the plan. Notes changed since then are left alone.")
    notes: list[NoteIn] = Field(description="All that the plan had and this omits were found.")
    rule_files: list[RuleFileIn] = Field(description="Every one in the repository.")
    branches: list[BranchIn]


class ReportOut(BaseModel):
    references: int
    proposed: list[str]
    refusals: list[str]


class SeenIn(BaseModel):
    patch_ids: dict[Name, Hash] = Field(description="By branch, from `git patch-id --stable`.")


@router.get("check", response=PlanOut, summary="What to look for in the repository")
def plan(request: ApiRequest, slug: Path[str]) -> PlanOut:
    member = reader(request.auth, slug)
    project = member.project
    notes = list(checked_notes(project))
    seen = dict(project.seen_branches.values_list("name", "patch_id"))
    return PlanOut(
        default_branch=project.default_branch,
        version=project.version,
        notes=[
            NoteOut(
                id=note.public_id,
                statement=note.revision.statement,
                branch=note.revision.branch,
                url=public_url(note.get_absolute_url()),
                seek=[SoughtOut(**each.sought._asdict()) for each in relied],
            )
            for note in notes
            if (relied := reliances(note.revision))
        ],
        guarded=guarded_notes(member),
        branches={
            branch: seen.get(branch, "")
            for note in notes
            if (branch := note.revision.branch) not in ("", project.default_branch)
        },
    )


@router.post("check/branches", response={204: None}, summary="Remember what open branches change")
def remember_branches(request: ApiRequest, slug: Path[str], body: SeenIn) -> None:
    project = writer(request.auth, slug).project
    with_notes = set(checked_notes(project).values_list("revision__branch", flat=True))
    project.seen_branches.exclude(name__in=with_notes).delete()
    for name in with_notes & body.patch_ids.keys():
        defaults = {"patch_id": body.patch_ids[name]}
        project.seen_branches.update_or_create(name=name, defaults=defaults)


@router.post("check", response=ReportOut, summary="Record a check of the default branch")
def report(request: ApiRequest, slug: Path[str], body: ReportIn) -> ReportOut:
    member = writer(request.auth, slug)
    project = member.project
    _advance(member, body)
    _mark_notes(member, body)
    refusals = _refresh_references(member, body.rule_files)
    cards = [
        card
        for branch in body.branches
        if branch.name not in ("", project.default_branch)
        for card in follow_branch(member, branch.name, branch.state, branch.committed_at)
    ]
    wake("review.grooming.tasks.catch_up", project.pk)
    return ReportOut(
        references=project.references.count(),
        proposed=[public_url(card.get_absolute_url()) for card in cards],
        refusals=refusals,
    )


def _advance(member: Membership, body: ReportIn) -> None:
    """A laptop that has not pulled must not bring back last week's marks and rule files."""
    now = timezone.now()
    later = LastCheck.objects.filter(project=member.project, committed_at__gt=body.committed_at)
    if last := later.first():
        raise ValidationError(f"A later commit, {last}, has been checked. Pull first.")
    defaults = {"commit": body.commit, "committed_at": min(body.committed_at, now), "at": now}
    LastCheck.objects.update_or_create(project=member.project, defaults=defaults)


def _mark_notes(member: Membership, body: ReportIn) -> None:
    project, results = member.project, {note.id: note.misses for note in body.notes}
    notes = checked_notes(project).filter(revision__branch__in=["", project.default_branch])
    for note in notes.filter(revision__decision__version__lte=body.version):
        if (missing := results.get(note.public_id, [])) is not None:
            record_missing(note, [Missing(Sought(m.kind, m.name), m.renamed) for m in missing])


def _refresh_references(member: Membership, files: list[RuleFileIn]) -> list[str]:
    refusals = []
    for file in files:
        try:
            if file.text is not None and is_team_rule_file(file.path):
                store_rule_file(
                    member.project,
                    member.user,
                    read_rule_file(file.path, file.text, member.project.slug),
                )
        except ValueError as error:
            refusals.append(str(error))
    present = {file.path for file in files}
    for stored in member.project.rule_files.defer("text"):
        if stored.path not in present and is_team_rule_file(stored.path.removesuffix(".txt")):
            forget_rule_file(stored)
    return refusals
