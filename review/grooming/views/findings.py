"""One finding, on its own or as a step of a session, and what can be posted to it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST, require_safe

from memory_app.notes.models import Note
from memory_app.teams.models import Membership
from review.actions.permissions import require_decider
from review.actions.refusals import Refused, Stale
from review.grooming import fixes
from review.grooming.advice import sides
from review.grooming.card import FindingCard, fix_form
from review.grooming.findings import refresh_notes
from review.grooming.models import Finding, Step
from review.grooming.note_checks import still_holds
from review.grooming.sessions import SessionProgress
from review.grooming.views.overview import session_for
from review.grooming.wording import by_wording
from review.pages.access import developer_view, member_view
from review.pages.decision_form import DecisionForm
from review.pages.going_back import ask_first
from review.pages.note_form import ContentForm
from review.pages.responses import page_or_part


class FindingInSession:
    """A finding, and the session in which the address puts it, if any."""

    def __init__(self, member: Membership, finding_id: str, session_id: str = "") -> None:
        self.member = member
        self.finding = get_object_or_404(member.project.findings.with_notes(), public_id=finding_id)
        self.progress = SessionProgress(session_for(member, session_id)) if session_id else None
        self.step = self.progress.step_of(self.finding) if self.progress else None
        self._ids = finding_id, session_id

    def again(self) -> "FindingInSession":
        return FindingInSession(self.member, *self._ids)

    @property
    def url(self) -> str:
        return (self.step or self.finding).get_absolute_url()

    @property
    def next_url(self) -> str:
        """The session's next step. Outside a session, this finding again, to show the outcome."""
        if not (self.progress and self.step):
            return self.url
        return (self.progress.next_waiting(self.step) or self.progress.session).get_absolute_url()

    def show(
        self, request: HttpRequest, posted: tuple[str, Note, DecisionForm] | None = None
    ) -> HttpResponse:
        context: dict[str, object] = {
            "finding": self.finding,
            "card": FindingCard(self.finding, self.member, posted),
            "here": self.url,
            "to_undo": fixes.last_settled(self.member),
        }
        if self.progress and self.step:
            before, after = (self.progress.beside(self.step, distance) for distance in (-1, 1))
            context.update(progress=self.progress, step=self.step, before=before, after=after)
        status = posted[2].status if posted else 200
        return page_or_part(request, "grooming/session.html", "desk", context, status)


@member_view
@require_safe
def finding_page(request: HttpRequest, member: Membership, **ids: str) -> HttpResponse:
    opened = FindingInSession(member, **ids)
    if opened.finding.is_open and not still_holds(opened.finding):
        refresh_notes(member.project, [note.pk for note in opened.finding.notes])
        opened = opened.again()
    return opened.show(request)


@developer_view
@require_POST
def settle(request: HttpRequest, member: Membership, verb: str, **ids: str) -> HttpResponse:
    opened = FindingInSession(member, **ids)
    finding = opened.finding
    if verb == "merge" and not finding.other:
        raise Http404
    notes = by_wording(sides(finding)) if verb == "merge" else sides(finding)
    note = next((each for each in notes if each.public_id == request.POST.get("note")), notes[0])
    form = fix_form(finding, verb, note, request.POST)

    def act() -> None:
        if finding.other and finding.other.version != form.cleaned_data["other_version"]:
            raise Stale(finding.other)
        if verb == "dismiss":
            fixes.dismiss(finding, member, form.cleaned_data["reason"])
        else:
            edits = form.edits if isinstance(form, ContentForm) else {}
            fixes.fix(finding, verb, note, member.user, edits, form.answers)

    saved = form.decide(act, seen=finding.note)
    opened = opened.again()
    if not saved:
        return opened.show(request, (verb, note, form))
    if opened.finding.is_open:
        messages.info(request, "Saved, but that does not settle this finding.")
        return redirect(opened.url)
    return redirect(opened.next_url)


@developer_view
@require_POST
def skip(request: HttpRequest, member: Membership, **ids: str) -> HttpResponse:
    opened = FindingInSession(member, **ids)
    require_decider(member, *(note.revision for note in opened.finding.notes))
    if opened.step:
        Step.objects.filter(pk=opened.step.pk, session__finished_at=None).update(skipped=True)
    return redirect(opened.again().next_url)


@developer_view
@require_POST
def undo(request: HttpRequest, member: Membership, **ids: str) -> HttpResponse:
    opened = FindingInSession(member, **ids)
    fix = opened.finding.decision if opened.finding.status == Finding.Status.FIXED else None
    if question := fix and ask_first(request, fix, opened.url):
        return question
    try:
        fixes.undo(opened.finding, member)
    except Refused as refusal:
        messages.error(request, f"It could not be undone. {refusal}")
    else:
        messages.success(request, "Undone.")
    return redirect(opened.url)
