"""A developer's sessions: uploading, reading and deleting them, and retrying those that fail."""

from django.contrib import messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from memory_app.capture.models import Event, Session
from memory_app.common.plurals import count
from memory_app.notes.models import Candidate, Evidence, Note
from memory_app.notes.privacy import in_charge_of, readable_sessions, reads_all_sessions
from memory_app.pipeline.sessions import leases
from memory_app.pipeline.sessions.erasure import delete_session
from memory_app.pipeline.sessions.files import TranscriptLoader
from memory_app.recall.receipts import receipts_of
from memory_app.teams.models import Membership
from memory_app.transcripts.reading import read_sessions
from review.pages.access import developer_view, member_view
from review.pages.paging import page_of
from review.sessions.forms import UploadForm
from review.sessions.views import former_members

FAILURES_SHOWN = 20
EVENTS_PER_PAGE = 200


@never_cache  # so that Back does not show a transcript that has been erased
@member_view
@require_safe
def session_list(request: HttpRequest, member: Membership) -> HttpResponse:
    return _list_page(request, member, UploadForm())


def _list_page(request: HttpRequest, member: Membership, form: UploadForm) -> HttpResponse:
    everyone = reads_all_sessions(member) and request.GET.get("whose") == "all"
    sessions = readable_sessions(member) if everyone else _own(member)
    prompts = Event.objects.filter(session=OuterRef("pk"), role=Event.Role.HUMAN, erased=False)
    rows = sessions.select_related("user", "project").annotate(
        opening=Subquery(prompts.order_by("position").values(start=Left("text", 200))[:1])
    )
    page = page_of(request, rows.order_by("-arrived_at", "-pk"), 30)
    quoted = Evidence.objects.filter(session__in=[session.pk for session in page]).order_by()
    quotes = dict(quoted.values_list("session").annotate(Count("pk")))
    failing = leases.failing_for(member)
    context = {
        "form": form,
        "page": page,
        "rows": [(session, leases.progress(session), quotes.get(session.pk)) for session in page],
        "everyone": everyone,
        "reads_all": reads_all_sessions(member),
        "failing": failing.select_related("user").order_by("-attempts", "pk")[:FAILURES_SHOWN],
        "failing_count": failing.count(),
        "most_attempts": leases.MOST_ATTEMPTS,
    }
    return render(request, "sessions/list.html", context, status=422 if form.errors else 200)


@developer_view
@require_POST
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        return _list_page(request, member, form)
    loader = TranscriptLoader(member)
    for file in form.cleaned_data["transcripts"]:
        loader.load(file.name, read_sessions(file.file, file.name))
    if loader.sessions or loader.kept_out:
        messages.success(request, loader.summary())
    for warning in loader.warnings:
        messages.warning(request, warning)
    for refusal in loader.refusals:
        messages.error(request, refusal)
    return redirect("sessions", member.project.slug)


@developer_view
@require_POST
def retry(request: HttpRequest, member: Membership) -> HttpResponse:
    """The session named in the form, or else all that this member is shown."""
    sessions = leases.failing_for(member)
    if chosen := request.POST.get("session"):
        sessions = sessions.filter(public_id=chosen if chosen.isprintable() else "")
    if retried := leases.retry(sessions):
        leases.wake_distiller()
        messages.success(request, f"{count(retried, 'session')} will be tried again.")
    else:
        messages.info(request, "Nothing is waiting for a retry.")
    return redirect("sessions", member.project.slug)


@never_cache
@former_members.for_its_owner(former_members.show)
@member_view
@require_safe
def session_page(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    session = get_object_or_404(
        readable_sessions(member).select_related("user"), public_id=public_id
    )
    events = session.events.filter(erased=False).order_by("position")
    evidence = session.evidence.order_by()
    cards = Candidate.objects.filter(pk__in=evidence.values("candidate"))
    notes = Note.objects.filter(pk__in=evidence.filter(candidate=None).values("note"))
    context = {
        "session": session,
        "progress": leases.progress(session),
        "page": page_of(request, events, EVENTS_PER_PAGE),
        "expired": session.events.filter(erased=True).count(),
        "cards": cards.select_related("project").order_by("pk"),
        "notes": notes.select_related("project", "revision"),
        "receipts": receipts_of(session).order_by("pk")[:20],
    }
    return render(request, "sessions/session.html", context)


@former_members.for_its_owner(former_members.erase)
@member_view
@require_POST
def delete(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    delete_session(get_object_or_404(_own(member), public_id=public_id))
    messages.success(request, former_members.ERASED)
    return redirect("sessions", member.project.slug)


def _own(member: Membership) -> QuerySet[Session]:
    return readable_sessions(member).filter(in_charge_of(member))
