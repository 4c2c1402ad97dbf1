"""Whose token this is, and what it reaches."""

from ninja import Router
from pydantic import BaseModel

from memory_app.api.auth import ApiRequest, reachable
from memory_app.pipeline.models import RuleFile

router = Router(tags=["me"])


class ProjectOut(BaseModel):
    slug: str
    name: str
    role: str
    remotes: list[str]
    default_branch: str
    has_rule_files: bool


class MeOut(BaseModel):
    user: str
    projects: list[ProjectOut]


@router.get("me", response=MeOut)
def me(request: ApiRequest) -> MeOut:
    """The projects that this token reaches, with the git remotes by which a checkout finds one."""
    memberships = reachable(request.auth).prefetch_related("project__remotes")
    files = RuleFile.objects.filter(project__in=memberships.values("project"))
    with_rule_files = set(files.values_list("project", flat=True).distinct())
    projects = [
        ProjectOut(
            slug=member.project.slug,
            name=str(member.project),
            role=member.role,
            remotes=[remote.address for remote in member.project.remotes.all()],
            default_branch=member.project.default_branch,
            has_rule_files=member.project_id in with_rule_files,
        )
        for member in memberships.order_by("project__slug")
    ]
    return MeOut(user=request.auth.user.username, projects=projects)
