"""Who was given what."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from memory_app.notes.models import Note, Publication
from memory_app.recall.absence import absent_from
from memory_app.recall.maintenance import RECEIPTS_KEPT
from memory_app.recall.models import Told
from memory_app.recall.receipts import exposure, receipts_of, replay, same_session
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line
from review.memory.views.preview import absent_notes
from review.pages.access import member_view
from review.pages.paging import page_of

SESSIONS_LISTED = 200
RECEIPTS_LISTED = 50


@member_view
@require_safe
def receipt_list(request: HttpRequest, member: Membership) -> HttpResponse:
    receipts = member.project.receipts.all()
    note_id, session_id = (one_line(request.GET.get(name, "")) for name in ("note", "session"))
    if session_id:
        receipts &= receipts_of(get_object_or_404(member.project.sessions, public_id=session_id))
    if note_id:
        receipts = receipts.filter(served__contains=note_id)
    newest = receipts.select_related("user").order_by("-pk")
    context = {
        "page": page_of(request, newest, RECEIPTS_LISTED),
        "about": note_id or session_id,
        "days": RECEIPTS_KEPT.days,
    }
    return render(request, "memory/receipts.html", context)


@member_view
@require_safe
def receipt_page(request: HttpRequest, member: Membership, number: int) -> HttpResponse:
    receipt = get_object_or_404(member.project.receipts.select_related("user"), pk=number)
    sent = replay(receipt)
    session, half = same_session(receipt), RECEIPTS_LISTED // 2
    earlier = list(session.filter(pk__lt=receipt.pk).order_by("-pk")[:half])
    context = {
        "receipt": receipt,
        "text": sent.text,
        "sent": [(item, sent.reasons.get(item.name, "")) for item in sent.served],
        "session": [*reversed(earlier), *session.filter(pk__gte=receipt.pk).order_by("pk")[:half]],
        **absent_notes(request, absent_from(receipt)),
    }
    return render(request, "memory/receipt.html", context)


@member_view
@require_safe
def note_exposure(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    project = member.project
    rows = Publication.objects.filter(project=project, note__public_id=public_id)
    note = get_object_or_404(Note.objects.filter(pk__in=rows.values("note")))
    last = rows.latest("pk")
    told = Told.objects.filter(project=project, note=note, version=last.to_version or 0)
    told_sessions = set(told.values_list("user", "session"))
    exposures = exposure(project, note, SESSIONS_LISTED)
    withdrawals = project.decisions.filter(note=note, wrong=True, version=last.to_version or 0)
    context = {
        "note": note,
        # Of a shared note, only the wording that this project accepted.
        "statement": last.revision.statement,
        "withdrawal": withdrawals.order_by("pk").first(),
        "rows": [(e, (e.user.pk, e.first.session) in told_sessions) for e in exposures],
        "people": len({exposed.user for exposed in exposures}),
        "branches": sorted({branch for exposed in exposures for branch in exposed.branches}),
        "files": len({path for exposed in exposures for path in exposed.files}),
        "more": len(exposures) == SESSIONS_LISTED,
        "days": RECEIPTS_KEPT.days,
    }
    return render(request, "memory/exposure.html", context)
