"""Routing a card or a note, and the open items that this leaves."""

from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memory_app.notes.models import Candidate, Content, Decision, Delivery, Kind, Note
from memory_app.recall.neighbours import prepare
from memory_app.teams.models import Membership
from review.actions import candidates, notes, routing
from review.actions.permissions import require_decider
from review.actions.refusals import Refused
from review.desk.editing import keep_edit
from review.desk.views.queue import candidate_for
from review.pages.access import developer_view, member_view
from review.pages.paging import page_of
from review.pages.responses import posted
from review.routing import drafts, items, lines
from review.routing.forms import RouteForm
from review.routing.models import OpenItem

Status = OpenItem.Status
Route = Callable[[RouteForm], OpenItem | None]


@developer_view
@require_http_methods(["GET", "HEAD", "POST"])
def route_card(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    card = candidate_for(member, public_id)
    if not card.has_own_wording or (request.method != "POST" and not card.is_pending):
        return redirect(card)

    def route(form: RouteForm) -> OpenItem | None:
        if note := card.target_note:
            form.require_as_seen(note)
        if card.needs_wording and "statement" not in form.edits:
            raise ValidationError({"statement": "Reword it first, so that it stands alone."})
        if form.stays_in_memory:
            _check_delivery(form)
            candidates.approve(card, member.user, form.edits, form.answers)
            return None
        draft = candidates.draft_for(card, form.edits)
        require_decider(member, draft)
        if not form.cleaned_data["serve"]:
            return _open(form, draft, partial(candidates.route, card, member.user))
        prepare(member.project, draft.statement)
        approve = partial(routing.approve_meanwhile, edits=form.edits, answers=form.answers)
        return _open(form, draft, partial(approve, card, member.user))

    return _route(request, member, card, card, route)


@developer_view
@require_http_methods(["GET", "HEAD", "POST"])
def route_note(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    note = get_object_or_404(member.project.notes.select_related("revision"), public_id=public_id)
    if request.method != "POST" and not note.is_active:
        return redirect(note)

    def route(form: RouteForm) -> OpenItem | None:
        if form.stays_in_memory:
            _check_delivery(form)
            notes.edit(note, member.user, form.edits, form.answers, action=Decision.Action.ROUTE)
            return None
        decide = partial(routing.route_note, note, member.user, serve=form.cleaned_data["serve"])
        return _open(form, note.revision, decide)

    return _route(request, member, note, note.revision, route)


def _check_delivery(form: RouteForm) -> None:
    """Confirming a high risk makes a rule, which is not what this reviewer chose."""
    if form.edits.get("delivery") == Delivery.SEARCH and form.answers.risk == "confirm":
        raise Refused("High-risk content is published only as a rule, so it cannot be search-only.")


def _open(form: RouteForm, content: Content, decide: Callable[[str], Decision]) -> OpenItem:
    to = form.cleaned_data["to"]
    if to == OpenItem.Destination.LINE:
        return items.open_item(decide, content, to, form.cleaned_data["file"] or form.rule_files[0])
    if to == OpenItem.Destination.HOOK:
        return items.open_item(decide, content, to, "a hook")
    return items.open_item(decide, content, to, drafts.skill_file(content.topic))


def _route(
    request: HttpRequest, member: Membership, seen: Candidate | Note, content: Content, route: Route
) -> HttpResponse:
    if content.kind == Kind.HANDOFF:
        raise Http404
    require_decider(member, content)
    wanted = request.GET.get("to", "")
    form = RouteForm(posted(request), member=member, seen=seen, wanted=wanted)
    opened: list[OpenItem | None] = []
    routed = request.method == "POST" and form.decide(lambda: opened.append(route(form)), seen=seen)
    if request.method == "POST" and isinstance(seen, Candidate):
        keep_edit(seen, member.user, form)
    if routed:
        if opened[0]:
            return redirect(opened[0])
        messages.success(request, "Published. Agents get it with their next pull.")
        return redirect(seen if isinstance(seen, Note) else member.project)
    context = {"form": form, "seen": seen, "content": form.content}
    return render(
        request, "routing/route.html", context, status=form.status if request.POST else 200
    )


def _items(member: Membership) -> QuerySet[OpenItem]:
    items.catch_up(member.project)
    return member.project.open_items.select_related("decision__actor", "reference", "closed_by")


@member_view
@require_safe
def open_items(request: HttpRequest, member: Membership) -> HttpResponse:
    closed, rows = request.GET.get("tab") == "closed", _items(member)
    waiting = rows.filter(status=Status.OPEN).order_by("pk")
    shown = rows.exclude(status=Status.OPEN).order_by("-pk") if closed else waiting
    context = {
        "closed": closed,
        "page": page_of(request, shown, 50),
        "lines": waiting.filter(destination=OpenItem.Destination.LINE).count(),
    }
    return render(request, "routing/items.html", context)


@member_view
@require_safe
def open_item(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    item = get_object_or_404(_items(member), public_id=public_id)
    context = {
        "item": item,
        "download": drafts.download_for(item),
        "line": lines.line_of(item),
        "file_is_known": member.project.rule_files.filter(path=item.file).exists(),
        "may_close": _may_close(member, item),
    }
    return render(request, "routing/item.html", context)


@member_view
@require_safe
def download(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    item = get_object_or_404(member.project.open_items, public_id=public_id)
    return _attachment(drafts.download_for(item))


@member_view
@require_safe
def download_lines(request: HttpRequest, member: Membership) -> HttpResponse:
    """Patches to one place in a file do not apply one after another, so here are all in one."""
    waiting = _items(member).filter(status=Status.OPEN, destination=OpenItem.Destination.LINE)
    text = lines.patch(member.project, waiting.order_by("pk"))
    return _attachment(drafts.Download(f"{member.project.slug}-rules.patch", text))


def _attachment(download: drafts.Download) -> HttpResponse:
    if not download.text:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, download.name)}
    return HttpResponse(download.text, "text/plain; charset=utf-8", headers=headers)


@developer_view
@require_POST
def set_status(
    request: HttpRequest, member: Membership, public_id: str, status: str
) -> HttpResponse:
    item = get_object_or_404(member.project.open_items, public_id=public_id)
    if not _may_close(member, item):
        raise PermissionDenied("Only a lead, or whoever routed it, closes or reopens an item.")
    items.set_by_hand(item, status, member.user)
    return redirect(item) if status == Status.OPEN else redirect("open-items", item.project.slug)


def _may_close(member: Membership, item: OpenItem) -> bool:
    return member.is_lead or (member.can_propose and item.decision.actor_id == member.user_id)
