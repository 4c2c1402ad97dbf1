"""Whose token this is, and what it reaches."""

from ninja import Router
from pydantic import BaseModel

from memory_app.api.auth import ApiRequest, reachable

router = Router(tags=["me"])


class ProjectOut(BaseModel):
    slug: str
    name: str
    role: str
    remotes: list[str]
    default_branch: str


class MeOut(BaseModel):
    user: str
    projects: list[ProjectOut]


@router.get("me", response=MeOut)
def me(request: ApiRequest) -> MeOut:
    """The projects that this token reaches, with the git remotes by which a checkout finds one."""
    memberships = reachable(request.auth).prefetch_related("project__remotes")
    projects = [
        ProjectOut(
            slug=member.project.slug,
            name=str(member.project),
            role=member.role,
            remotes=[remote.address for remote in member.project.remotes.all()],
            default_branch=member.project.default_branch,
        )
        for member in memberships.order_by("project__slug")
    ]
    return MeOut(user=request.auth.user.username, projects=projects)
