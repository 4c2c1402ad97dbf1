"""Decorators for a project's pages: they sign in, find the membership and check the role."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

from memory_app.teams.access import membership_for, require_developer, require_lead
from memory_app.teams.models import Membership, User

View = Callable[..., HttpResponseBase]


def enter_project(request: HttpRequest, slug: str) -> Membership:
    """The user's membership, which the page's frame and templates then know as `member`."""
    member = membership_for(request.user, slug)
    request.member = member  # type: ignore[attr-defined]
    return member


def _through_membership(require: Callable[[Membership], None] | None) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def with_member(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            member = enter_project(request, slug)
            if require:
                require(member)
            return view(request, member, **arguments)

        return with_member

    return decorate


member_view = _through_membership(None)
developer_view = _through_membership(require_developer)
lead_view = _through_membership(require_lead)


def admin_view(view: View) -> View:
    @login_required
    @wraps(view)
    def for_admin(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not signed_in_user(request).is_superuser:
            raise PermissionDenied("Only this installation's admin can do that.")
        return view(request, **arguments)

    return for_admin


def signed_in_user(request: HttpRequest) -> User:
    """For views behind `login_required`."""
    return cast(User, request.user)
