"""What `memory connect` brings from a checkout: its default branch, rule files and memories."""

from django.core.exceptions import ValidationError
from django.db import transaction
from ninja import Path, Router
from pydantic import BaseModel, Field

from memory_app.api.auth import ApiRequest, writer
from memory_app.pipeline.repository.references import LONGEST_PATH, MOST_ADOPTED, RuleFileImporter
from memory_app.teams.access import locked_for_lead
from memory_app.teams.models import Project

router = Router(tags=["connect"])

_SETTING = "Default branch:"  # as the project's record of changes words it


class DefaultBranchIn(BaseModel):
    name: str = Field(max_length=255, pattern=r"^[^\s~^:?*\[\\\x00-\x1f]+$")


class RuleTextIn(BaseModel):
    path: str = Field(
        max_length=LONGEST_PATH,
        description="From the repository's root. One under ~/ is personal, and gives candidates.",
    )
    text: str


class RuleTextOut(BaseModel):
    references: int
    candidates: int
    refusals: list[str]


@router.post("default-branch", response={204: None}, summary="Set a default branch that is unset")
def set_default_branch(request: ApiRequest, slug: Path[str], body: DefaultBranchIn) -> None:
    """A lead's token may replace the initial `main`, but nothing that a person has chosen."""
    member = writer(request.auth, slug)
    with transaction.atomic():
        project = locked_for_lead(member.project, member.user)
        initial = Project().default_branch
        was_chosen = project.team_changes.filter(text__contains=_SETTING).exists()
        if was_chosen or project.default_branch != initial:
            raise ValidationError("The default branch is set already. Change it in the settings.")
        project.default_branch = body.name
        project.save(update_fields=["default_branch"])
        change = f"{_SETTING} {body.name} (was {initial})."
        project.team_changes.create(actor=member.user, text=change)


@router.post("rule-files", response=RuleTextOut, summary="Read a rule file or an agent's memory")
def import_rule_file(request: ApiRequest, slug: Path[str], body: RuleTextIn) -> RuleTextOut:
    importer = RuleFileImporter(writer(request.auth, slug), most_adopted=MOST_ADOPTED)
    importer.load(body.path, body.text.encode())
    counts = importer.counts
    return RuleTextOut(
        references=counts["reference"], candidates=counts["candidate"], refusals=importer.refusals
    )
