"""The decision log, and going back through it."""

from django.contrib import messages
from django.db.models import Exists, OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from memory_app.notes.models import CandidateChange, Decision, NoteChange, Publication, ShareChange
from memory_app.teams.models import Membership
from review.actions import rolling_back, undoing
from review.actions.refusals import Contradicts, HighRisk, Refused
from review.actions.undo_plan import UndoPlan
from review.memory.forms.filters import LogFilter
from review.pages.access import developer_view, lead_view, member_view
from review.pages.decision_form import DecisionForm, ReasonForm
from review.pages.going_back import ask_first, report
from review.pages.paging import page_of
from review.pages.responses import onward, posted


@member_view
@require_safe
def log(request: HttpRequest, member: Membership) -> HttpResponse:
    narrowing = LogFilter(request.GET)
    # Of another project's note, only the wording that was published here may be shown.
    published = Publication.objects.filter(
        project=member.project, note=OuterRef("note"), from_version__lte=OuterRef("version")
    )
    wording = published.order_by("-from_version").values("revision__statement")[:1]
    # The entry that another project's decision leaves here has no changes of its own to undo.
    notes, cards, shares = (
        Exists(changes.objects.filter(decision=OuterRef("pk")))
        for changes in (NoteChange, CandidateChange, ShareChange)
    )
    decisions = (
        narrowing.apply(member.project.decisions.all())
        .annotate(wording=Subquery(wording), changed_something=notes | cards | shares)
        .select_related("actor", "candidate", "note", "undoes", "undone_by")
        .prefetch_related(
            "note_changes__note", "note_changes__revision", "note_changes__revision_before"
        )
        .order_by("-id")
    )
    page = page_of(request, decisions, 50)
    return render(request, "memory/notes/log.html", {"page": page, "filter": narrowing})


@developer_view
@require_http_methods(["GET", "HEAD", "POST"])
def undo(request: HttpRequest, member: Membership, public_id: str) -> HttpResponse:
    """Most undos are one post. The page is for those that need a look or an answer first."""
    decision = get_object_or_404(member.project.decisions, public_id=public_id)
    form = DecisionForm(posted(request))
    form.fields["version"].required = False
    back = onward(request, reverse("log", args=[member.project.slug]))
    if not form.is_valid():
        return _undo_page(request, decision, form, back.url)
    if question := ask_first(request, decision, back.url):
        return question
    try:
        about = f" for “{decision.candidate}”" if decision.candidate else ""
        report(request, f"Undone{about}", undoing.undo(decision, member.user, form.answers))
    except (HighRisk, Contradicts) as refusal:
        form.refusal = refusal
        form.add_error(None, str(refusal))
        return _undo_page(request, decision, form, back.url)
    except Refused as refusal:
        messages.error(request, f"It could not be undone. {refusal}")
    return back


def _undo_page(
    request: HttpRequest, decision: Decision, form: DecisionForm, back: str
) -> HttpResponse:
    context: dict[str, object] = {"decision": decision, "form": form, "back": back}
    try:
        plan = UndoPlan(decision)
    except Refused as refusal:
        context["obstacle"] = str(refusal)
    else:
        context |= {"plan": plan, "risky": any(step.is_risky for step in plan.steps)}
    status = form.status if form.errors else 200
    return render(request, "memory/notes/undo.html", context, status=status)


@lead_view
@require_http_methods(["GET", "HEAD", "POST"])
def roll_back(request: HttpRequest, member: Membership, version: int) -> HttpResponse:
    project = member.project
    if version >= project.version:
        raise Http404
    form, leave_out = ReasonForm(posted(request)), set(request.POST.getlist("leave_out"))

    def decide() -> None:
        reason, seen = form.cleaned_data["reason"], form.cleaned_data["version"]
        outcome = rolling_back.roll_back(
            project, version, member.user, reason, form.answers, seen=seen, leave_out=leave_out
        )
        report(request, f"Rolled back to version {version}", outcome)

    if form.is_bound and form.decide(decide):
        return redirect("log", project.slug)
    steps = rolling_back.plan_roll_back(project, version, member.user)
    possible = [step for step in steps if not step.obstacle]
    if not form.is_bound:
        leave_out = {step.note.public_id for step in possible if step.warning}
    taken = [step for step in possible if step.note.public_id not in leave_out]
    context = {
        "form": form,
        "version": version,
        "steps": possible,
        "blocked": [step for step in steps if step.obstacle],
        "leave_out": leave_out,
        "going": sum(bool(step.now) for step in taken),
        "coming": sum(bool(step.then) for step in taken),
        "risky": any(step.is_risky for step in possible),
    }
    status = form.status if form.is_bound else 200
    return render(request, "memory/notes/roll_back.html", context, status=status)
