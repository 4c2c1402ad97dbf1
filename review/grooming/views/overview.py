"""Grooming: the overview, sessions, and reconfirming due notes in bulk."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memory_app.common.plurals import count
from memory_app.teams.access import require_developer
from memory_app.teams.models import Membership
from review.actions.permissions import may_decide
from review.grooming import fixes, gathering, sessions
from review.grooming.findings import catch_up
from review.grooming.models import Finding, GroomingSession
from review.pages.access import lead_view, member_view
from review.pages.paging import page_of
from review.pages.responses import page_or_part

DUE_AT_ONCE = 100
SESSION_VERBS = {"pause": sessions.pause, "resume": sessions.resume, "finish": sessions.finish}


@member_view
@require_safe
def overview(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    catch_up(project)
    waiting = project.findings.open()
    counts = dict(waiting.values_list("kind").annotate(Count("pk")))
    lists = {
        "open": waiting.by_urgency(),
        "yours": waiting.about(member.user.owned_notes.all()).by_urgency(),
        "dismissed": project.findings.filter(status=Finding.Status.DISMISSED).order_by("-pk"),
    }
    tab = wanted if (wanted := request.GET.get("tab", "")) in lists else "open"
    kind = wanted if (wanted := request.GET.get("kind", "")) in Finding.Kind.values else ""
    shown = lists[tab].filter(kind=kind) if kind else lists[tab]
    state = gathering.state_of(project)
    earlier = project.grooming_sessions.select_related("started_by").order_by("-pk")[:8]
    unfinished = next((session for session in earlier if not session.finished_at), None)
    context: dict[str, object] = {
        "page": page_of(request, shown.with_notes(), 30),
        "tabs": lists.keys(),
        "tab": tab,
        "kind": kind,
        "kinds": [(each, counts[each]) for each in Finding.Kind if each in counts],
        "total": sum(counts.values()),
        "session_size": min(sum(counts.values()), sessions.SESSION_SIZE),
        "merely_due": fixes.merely_due(project).count(),
        "gathered_at": state.gathered_at,
        "gathering": gathering.is_requested(state),
        "progress": sessions.SessionProgress(unfinished) if unfinished else None,
        "finished": [session for session in earlier if session.finished_at],
    }
    return page_or_part(request, "grooming/overview.html", "overview", context)


@lead_view
@require_POST
def gather(request: HttpRequest, member: Membership) -> HttpResponse:
    gathering.request_gathering(member.project)
    return redirect("grooming", member.project.slug)


@lead_view
@require_POST
def start(request: HttpRequest, member: Membership) -> HttpResponse:
    if session := sessions.start(member):
        sessions.resume(session)
        return redirect(session)
    messages.info(request, "There is nothing to groom.")
    return redirect("grooming", member.project.slug)


def session_for(member: Membership, session_id: str) -> GroomingSession:
    earlier = member.project.grooming_sessions.select_related("started_by")
    return get_object_or_404(earlier, public_id=session_id)


@member_view
@require_safe
def session_page(request: HttpRequest, member: Membership, session_id: str) -> HttpResponse:
    """The address to share. It leads to wherever the session has got to."""
    catch_up(member.project)
    session = session_for(member, session_id)
    progress = sessions.SessionProgress(session)
    step = progress.next_waiting()
    if step and not (session.paused_at or session.finished_at):
        return redirect(step)
    context: dict[str, object] = {"progress": progress, "to_undo": fixes.last_settled(member)}
    return page_or_part(request, "grooming/session.html", "desk", context)


@lead_view
@require_POST
def change_session(
    request: HttpRequest, member: Membership, session_id: str, verb: str
) -> HttpResponse:
    session = session_for(member, session_id)
    SESSION_VERBS[verb](session)
    return redirect(session)


@member_view
@require_http_methods(["GET", "HEAD", "POST"])
def due(request: HttpRequest, member: Membership) -> HttpResponse:
    catch_up(member.project)
    rows = fixes.merely_due(member.project).with_notes().order_by("note__topic", "pk")
    if request.method == "POST":
        return _confirm_ticked(request, member)
    page = page_of(request, rows, DUE_AT_ONCE)
    listed = [(finding, may_decide(member, finding.note.revision)) for finding in page]
    context = {"page": page, "rows": listed, "decides": any(mine for _, mine in listed)}
    return render(request, "grooming/due.html", context)


def _confirm_ticked(request: HttpRequest, member: Membership) -> HttpResponse:
    require_developer(member)
    ticked = set(request.POST.getlist("note")[:DUE_AT_ONCE])
    rows = fixes.merely_due(member.project).with_notes()
    as_seen = [each for each in rows if f"{each.note}:{each.note.version}" in ticked]
    outcome = fixes.confirm_due(member.project, as_seen, member.user)
    if done := len(outcome.decided):
        messages.success(request, f"Confirmed {count(done, 'note')} as still true.")
    if changed := len(ticked) - len(as_seen):
        messages.error(request, f"{changed} changed or came into doubt since you opened the list.")
    for note, why in outcome.skipped:
        messages.error(request, f"{note} was not confirmed. {why}")
    if not ticked:
        messages.info(request, "Tick the notes that are still true.")
    return redirect("due-notes", member.project.slug)
