"""Notes: the list, one note with its history, and the decisions about it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from memory_app.notes.models import Decision, Link, Note
from memory_app.notes.models.notes import not_expired
from memory_app.recall.entities import entities_of
from memory_app.recall.receipts import exposure
from memory_app.teams.models import Membership, Project
from review.actions import links, sharing
from review.actions import notes as actions
from review.actions.following import reads_alike
from review.actions.organisation import exceptions
from review.actions.permissions import may_decide
from review.actions.refusals import Unchanged
from review.memory.export import FORMATS
from review.memory.forms.filters import NoteFilter
from review.memory.forms.notes import NOTE_FORMS, RestoreForm, ShareForm, note_form
from review.memory.views import shared
from review.pages.access import View, developer_view, member_view
from review.pages.decision_form import DecisionForm, ReasonForm
from review.pages.note_form import ContentForm, link_as_chosen
from review.pages.paging import page_of
from review.pages.responses import onward

Verb = Callable[[Note, Membership, Any], str | None]
OWN_TABS = {"active": "Active", "archive": "Archive"}
TABS = OWN_TABS | {"organisation": "Organisation", "shared": "Shared with us"}


@member_view
@require_safe
def note_list(request: HttpRequest, member: Membership) -> HttpResponse:
    tabs = OWN_TABS if member.project.is_organisation else TABS
    tab = wanted if (wanted := request.GET.get("tab", "")) in tabs else "active"
    if tab not in OWN_TABS:
        listed = shared.list_context(request, member, rules=tab == "organisation")
        return render(request, "memory/notes/shared_list.html", {"tabs": tabs, "tab": tab} | listed)
    served = Q(status=Note.Status.ACTIVE) & not_expired()
    notes = member.project.notes.filter(served if tab == "active" else ~served)
    narrowing = NoteFilter(request.GET)
    notes = narrowing.apply(notes, member).select_related("revision", "project")
    if download := FORMATS.get(request.GET.get("format", "")):
        name = f"{member.project.slug}-{tab}-notes.{download.suffix}"
        return HttpResponse(
            download.write(member.project, notes),
            content_type=f"{download.media_type}; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )
    page = page_of(request, notes.order_by("topic", "id"), 50)
    context = {"page": page, "filter": narrowing, "tabs": tabs, "tab": tab}
    return render(request, "memory/notes/list.html", context)


@member_view
@require_safe
def note_page(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    from_elsewhere = shared.wordings_from_elsewhere(member.project)
    if wording := from_elsewhere.filter(note__public_id=public_id).first():
        return shared.show(request, member, wording)
    return _show(request, member, _note_for(member, public_id), request.GET.get("open", ""))


def _note_for(member: Membership, public_id: str) -> Note:
    notes = member.project.notes.select_related("revision__developer", "owner", "successor")
    return get_object_or_404(notes, public_id=public_id)


def _sharing(note: Note) -> list[tuple[Project, bool]]:
    """Each project that serves the note, and whether it has the current wording."""
    shares = note.shares.select_related("project", "revision", "note__revision").order_by("project")
    return [(share.project, reads_alike(share.revision, share.note.revision)) for share in shares]


def _show(
    request: HttpRequest,
    member: Membership,
    note: Note,
    verb: str = "",
    posted: DecisionForm | None = None,
) -> HttpResponse:
    forms = {name: note_form(name, note, member) for name in NOTE_FORMS}
    linked = Link.objects.filter(
        Q(source=note) | Q(target=note),
        source__project=member.project,
        target__project=member.project,
    )
    context = {
        "note": note,
        "revision": note.revision,
        "may_decide": may_decide(member, note.revision),
        "forms": forms | ({verb: posted} if posted else {}),
        "verb": verb,
        "posted": posted,
        "quotes": note.evidence.select_related("speaker").order_by("-at")[:20],
        "changes": note.changes.select_related(
            "decision__actor", "decision__undone_by", "revision", "revision_before"
        ).order_by("-id")[:50],
        "links": linked.select_related("source__revision", "target__revision"),
        "entities": entities_of(note),
        "exposed": exposure(member.project, note, limit=5),
        "predecessors": note.predecessors.select_related("revision"),
        "shares": _sharing(note),
        "exceptions": exceptions(note=note) if note.project.is_organisation else (),
    }
    return render(
        request, "memory/notes/note.html", context, status=posted.status if posted else 200
    )


@developer_view
@require_http_methods(["GET", "HEAD", "POST"])
def new_note(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ContentForm(request.POST or None, project=member.project, content=None)
    form.fields["version"].required = False
    written: list[Decision] = []

    def write() -> None:
        written.append(actions.write(member.project, member.user, form.edits, form.answers))
        link_as_chosen(written[0], member, form)

    if form.is_bound and form.decide(write):
        messages.success(request, "Published. Agents get it with their next pull.")
        return redirect("note", member.project.slug, str(written[0].note))
    status = form.status if form.is_bound else 200
    return render(request, "memory/notes/new.html", {"form": form}, status=status)


def note_verb(done: str) -> Callable[[Verb], View]:
    """A view for a function that is given the note, the member, and the valid form.

    Whatever the function returns is added to the message.
    """

    def decorate(verb: Verb) -> View:
        @developer_view
        @require_POST
        @wraps(verb)
        def view(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
            note = _note_for(member, public_id)
            form = note_form(verb.__name__, note, member, request.POST)

            def decide() -> None:
                try:
                    more = verb(note, member, form)
                except Unchanged as unchanged:
                    messages.info(request, str(unchanged))
                else:
                    messages.success(request, f"{done} {more}" if more else done)

            if form.decide(decide, seen=note):
                return onward(request, note.get_absolute_url())
            return _show(request, member, _note_for(member, public_id), verb.__name__, form)

        return view

    return decorate


@note_verb("Saved. Agents get it with their next pull.")
def edit(note: Note, member: Membership, form: ContentForm) -> str:
    try:
        actions.edit(note, member.user, form.edits, form.answers)
    except Unchanged:
        if not form.links:
            raise
    for relation, target in form.links.items():
        if target != note:
            links.link(member, note, target, relation)
    behind = ", ".join(str(project) for project, in_step in _sharing(note) if not in_step)
    return behind and f"The earlier wording stays in {behind}, until a lead there decides."


@note_verb("Archived. It is gone from the next pull.")
def archive(note: Note, member: Membership, form: ReasonForm) -> None:
    data = form.cleaned_data
    actions.archive(note, member.user, data["reason"], wrong=data["wrong"])


@note_verb("Suspended. It is gone from the next pull, and at the top of the leads’ queue.")
def suspend(note: Note, member: Membership, form: ReasonForm) -> None:
    actions.suspend(note, member.user, form.cleaned_data["reason"])


@note_verb("Restored.")
def restore(note: Note, member: Membership, form: RestoreForm) -> str:
    actions.restore(note, member.user, form.answers, form.cleaned_data["expires_at"])
    return _new_end(note)


@note_verb("Confirmed as still true.")
def confirm(note: Note, member: Membership, form: DecisionForm) -> str:
    actions.confirm(note, member.user, form.answers)
    return _new_end(note)


def _new_end(before: Note) -> str:
    if not before.revision.expired:
        return ""
    if end := Note.objects.get(pk=before.pk).revision.expires_at:
        return f"It had expired, and now ends on {timezone.localtime(end):%Y-%m-%d %H:%M}."
    return "It had expired, and now has no expiry."


@note_verb("Pinned. It is always served within its scope.")
def pin(note: Note, member: Membership, form: DecisionForm) -> None:
    actions.pin(note, member.user)


@note_verb("Unpinned.")
def unpin(note: Note, member: Membership, form: DecisionForm) -> None:
    actions.unpin(note, member.user)


@note_verb("Promoted to a rule.")
def promote(note: Note, member: Membership, form: DecisionForm) -> None:
    actions.promote(note, member.user, form.answers)


@note_verb("Demoted to an ordinary note.")
def demote(note: Note, member: Membership, form: DecisionForm) -> None:
    actions.demote(note, member.user, form.answers)


@note_verb("Offered. Each project serves it once one of its leads has accepted.")
def share(note: Note, member: Membership, form: ShareForm) -> None:
    sharing.share(note, form.cleaned_data["projects"], member.user)


@note_verb("Link removed.")
def unlink(note: Note, member: Membership, form: Any) -> None:
    links.unlink(member, form.cleaned_data["link"])
