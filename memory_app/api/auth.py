"""Who is calling, and what their token may do in a project."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja.security import HttpBearer

from memory_app.api.limits import RequestRate
from memory_app.teams.access import require_developer
from memory_app.teams.joined import Joined
from memory_app.teams.models import Membership, Project, Token
from memory_app.teams.tokens import authenticate

_rate = RequestRate()
_MEMBERSHIP = Joined(Membership, "project", Project, "own.user_id = %s AND parent.slug = %s")


class ApiRequest(HttpRequest):
    auth: Token


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = authenticate(token.strip())
        if found:
            _rate.admit(found.digest)
        return found


def reachable(token: Token) -> QuerySet[Membership]:
    """The projects that a checkout can belong to, which the organisation is not."""
    mine = Membership.objects.filter(user=token.user_id, project__is_organisation=False)
    memberships = mine.select_related("project")
    return memberships.filter(project=token.project_id) if token.project_id else memberships


def reader(token: Token, slug: str) -> Membership:
    member = _MEMBERSHIP.first([token.user_id, slug]) if slug.isprintable() else None
    if member is None or token.project_id not in (None, member.project_id):
        raise Http404("There is no such project, or you are not a member of it.")
    member.user = token.user
    return member


def writer(token: Token, slug: str) -> Membership:
    """One who may upload and propose. No token may decide: that takes a signed-in person."""
    member = reader(token, slug)
    require_developer(member)
    if token.scope != Token.Scope.WRITE:
        raise PermissionDenied("This token is read-only.")
    return member
