"""Notes that a project gets from elsewhere: shared ones, and the organisation's rules.

Only the wording that applies here is shown. The evidence and history stay with the note's keepers.
"""

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from memory_app.notes.models import Note, Revision, Share
from memory_app.teams.models import Membership, Project
from review.actions import organisation, sharing
from review.memory.forms.filters import NoteFilter
from review.pages.access import lead_view
from review.pages.decision_form import ReasonForm
from review.pages.paging import page_of


def wordings_from_elsewhere(project: Project) -> QuerySet[Revision]:
    """As the project accepted each shared note, and as each of the organisation's rules reads."""
    accepted = Share.objects.filter(project=project).values("revision")
    rules = Note.objects.filter(project__is_organisation=True).exclude(project=project)
    wordings = Revision.objects.filter(Q(pk__in=accepted) | Q(pk__in=rules.values("revision")))
    return wordings.select_related("note__project")


def list_context(request: HttpRequest, member: Membership, *, rules: bool) -> dict[str, object]:
    wordings = wordings_from_elsewhere(member.project).filter(
        note__status=Note.Status.ACTIVE, note__project__is_organisation=rules
    )
    if words := NoteFilter(request.GET).chosen("q"):
        wordings = wordings.filter(Q(statement__icontains=words) | Q(topic__icontains=words))
    page = page_of(request, wordings.order_by("topic", "pk"), 50)
    excepted = {each.note_id: each for each in organisation.exceptions(project=member.project)}
    return {"page": page, "rows": [(each, excepted.get(each.note_id)) for each in page]}


def show(
    request: HttpRequest, member: Membership, wording: Revision, form: ReasonForm | None = None
) -> HttpResponse:
    exceptions = organisation.exceptions(project=member.project, note=wording.note_id)
    context = {
        "revision": wording,
        "note": wording.note,
        "published": wording.publications.live().filter(project=member.project).exists(),
        "exception": next(iter(exceptions), None),
        "form": form or ReasonForm(),
    }
    return render(request, "memory/notes/shared.html", context, status=form.status if form else 200)


@lead_view
@require_POST
def unshare(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    shares = Share.objects.filter(project=member.project, note__project__is_organisation=False)
    accepted = get_object_or_404(shares, note__public_id=public_id)
    sharing.unshare(accepted.note, member.project, member.user)
    messages.success(request, f"{member.project} no longer serves that note.")
    return redirect("notes", member.project.slug)


@lead_view
@require_POST
def exception(request: HttpRequest, member: Membership, public_id: str, lift: bool) -> HttpResponse:
    project, form = member.project, ReasonForm(request.POST)
    rule = get_object_or_404(Note, project__is_organisation=True, public_id=public_id)

    def decide() -> None:
        rule.version = form.cleaned_data["version"]
        if lift:
            organisation.lift_exception(rule, project, member.user)
        else:
            organisation.record_exception(rule, project, member.user, form.cleaned_data["reason"])

    if not form.decide(decide):
        wording = get_object_or_404(wordings_from_elsewhere(project), note=rule)
        return show(request, member, wording, form)
    done = "serves this rule again" if lift else "no longer serves this rule"
    messages.success(request, f"{project} {done}.")
    return redirect("note", project.slug, public_id)
