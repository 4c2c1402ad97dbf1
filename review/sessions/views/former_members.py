"""Someone who has left a project can no longer read their sessions there, but can erase them."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memory_app.capture.models import Session
from memory_app.common.plurals import count
from memory_app.pipeline.sessions.erasure import delete_session
from review.pages.access import View, signed_in_user
from review.pages.paging import page_of

ERASED = "The session is erased. Uploading it again will not bring it back."


def for_its_owner(
    instead: Callable[[HttpRequest, Session], HttpResponse],
) -> Callable[[View], View]:
    """Keep a session's address working for its owner, who is now an outsider to its project."""

    def decorate(for_members: View) -> View:
        @login_required
        @wraps(for_members)
        def view(request: HttpRequest, slug: str, public_id: str) -> HttpResponseBase:
            own = _sessions(request).filter(project__slug=slug, public_id=public_id)
            if session := own.first():
                return instead(request, session)
            return for_members(request, slug, public_id=public_id)

        return view

    return decorate


@require_safe
def show(request: HttpRequest, session: Session) -> HttpResponse:
    return render(request, "sessions/left_behind.html", {"sessions": [session]})


@require_POST
def erase(request: HttpRequest, session: Session) -> HttpResponse:
    delete_session(session)
    messages.success(request, ERASED)
    return redirect("sessions-left-behind")


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def left_behind(request: HttpRequest) -> HttpResponse:
    """A post erases them all."""
    if request.method == "POST":
        sessions = list(_sessions(request))
        for session in sessions:
            delete_session(session)
        messages.success(request, f"Erased {count(len(sessions), 'session')}.")
        return redirect("sessions-left-behind")
    page = page_of(request, _sessions(request), 30)
    return render(request, "sessions/left_behind.html", {"sessions": page, "page": page})


def _sessions(request: HttpRequest) -> QuerySet[Session]:
    user = signed_in_user(request)
    kept = Session.objects.filter(user=user, deleted=False, event_count__gt=0)
    return kept.exclude(project__memberships__user=user).select_related("project").order_by("-pk")
