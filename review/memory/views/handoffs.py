"""The handoffs' own lane: approving mine, ticking off open items, sharing one with the team."""

from django.contrib import messages
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from memory_app.notes.candidates import IN_HANDOFF_LANE
from memory_app.notes.models import Candidate, Kind, Note
from memory_app.recall.catalogue import catalogue_of
from memory_app.recall.selection import Selector
from memory_app.teams.models import Membership
from review.actions import notes as actions
from review.actions.permissions import may_close
from review.actions.refusals import Unchanged
from review.memory.forms.handoffs import TickForm
from review.pages.access import developer_view, lead_view
from review.pages.decision_form import DecisionForm
from review.pages.paging import page_of


@developer_view
@require_safe
def lane(request: HttpRequest, member: Membership) -> HttpResponse:
    return _show(request, member)


@developer_view
@require_POST
def tick(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    note = get_object_or_404(_handoffs(member), public_id=public_id)
    form = TickForm(request.POST, items=note.revision.handoff_items)
    form.decide(lambda: actions.tick(note, member.user, form.cleaned_data["done"]), seen=note)
    if isinstance(form.refusal, Unchanged):
        messages.info(request, str(form.refusal))
        return redirect("handoffs", member.project.slug)
    note.refresh_from_db(fields=["status"])
    done = "Saved." if note.is_active else "Every item is done, so it is no longer served."
    return _after(request, member, form, done)


@lead_view
@require_POST
def share(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    note = get_object_or_404(_handoffs(member), public_id=public_id)
    form = DecisionForm(request.POST)
    form.decide(
        lambda: actions.edit(
            note, member.user, {"developer": None}, reason="Shared with the team."
        ),
        seen=note,
    )
    return _after(request, member, form, "Shared. Everyone on its branch now gets it.")


def _handoffs(member: Membership) -> QuerySet[Note]:
    notes = member.project.notes.filter(revision__kind=Kind.HANDOFF)
    return notes.select_related("revision__developer")


def _after(request: HttpRequest, member: Membership, form: DecisionForm, done: str) -> HttpResponse:
    if form.errors:
        return _show(request, member, form)
    messages.success(request, done)
    return redirect("handoffs", member.project.slug)


def _show(
    request: HttpRequest, member: Membership, refused: DecisionForm | None = None
) -> HttpResponse:
    mine = Q(revision__developer=member.user)
    live = _handoffs(member).filter(
        Q() if member.is_lead else mine | Q(revision__developer=None),
        status=Note.Status.ACTIVE,
        revision__expires_at__gt=timezone.now(),
    )
    live = live.order_by(
        Case(When(mine, then=0), When(revision__developer=None, then=1), default=2), "-pk"
    )
    page = page_of(request, live, 20)
    branches = set(live.values_list("revision__branch", flat=True))
    waiting = member.project.candidates.filter(
        IN_HANDOFF_LANE, status=Candidate.Status.PENDING, author=member.user
    )
    context = {
        "waiting": waiting.order_by("-pk"),
        "page": page,
        "live": [
            (note, may_close(member, note), _outranked(member, note, branches)) for note in page
        ],
        "refused": refused,
    }
    return render(
        request, "memory/handoffs/lane.html", context, status=refused.status if refused else 200
    )


def _outranked(member: Membership, note: Note, branches: set[str]) -> dict[str, str]:
    """A session gets one handoff. By branch, the id of the later one that it gets instead."""
    catalogue, handoff = catalogue_of(member.project), note.revision
    developer = handoff.developer_id or member.user_id
    return {
        branch: given.item.id
        for branch in sorted({handoff.branch} if handoff.branch else branches)
        for given in Selector(catalogue, timezone.now(), branch, developer).handoff()
        if given.item.note_pk != note.pk
    }
