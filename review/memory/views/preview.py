"""Preview: a session played through, with why each note is sent or is not."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory_app.common.protocol import with_invitation
from memory_app.recall import absence
from memory_app.recall.items import load_words
from memory_app.recall.models import Moment
from memory_app.recall.pulls import Held, Memory, PullOptions, preview
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line
from review.memory.forms.memory_file import PreviewForm
from review.pages.access import member_view
from review.pages.paging import page_of

ABSENT_LISTED = 50
HEADINGS: dict[str, str] = {
    Moment.START: "At session start",
    Moment.PROMPT: "At the prompt",
    Moment.TOUCH: "On first touching the paths",
    Moment.FAILURE: "After the failed command",
}


@member_view
@require_safe
def preview_page(request: HttpRequest, member: Membership) -> HttpResponse:
    usual = {"agent": "claude-code", "branch": member.project.default_branch}
    form = PreviewForm(request.GET or usual)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        steps = _play(member, form)
        requests = [
            absence.Request(
                memory.selector,
                options.moment,
                cut={scored.item.name for scored in memory.file.cut},
                lean=memory.full_file is not None,
                by_task=bool(options.task),
            )
            for options, memory in steps
        ]
        sent = {item.name for _, memory in steps for item in memory.items}
        context |= absent_notes(request, absence.absent(requests, sent)) | {
            "steps": [(HEADINGS[options.moment], memory) for options, memory in steps],
            "tokens": sum(memory.tokens for _, memory in steps),
            "sent": len(sent),
        }
    return render(request, "memory/preview.html", context)


def absent_notes(request: HttpRequest, absent: list[absence.Absent]) -> dict[str, object]:
    """What `memory/absent.html` shows: a page of them, or the one that `?note=` asks about."""
    if asked := one_line(request.GET.get("note", "")).strip("[]").lower():
        absent = [each for each in absent if each.item.id == asked]
    page = page_of(request, absent, ABSENT_LISTED)
    load_words([each.item for each in page])
    kept = [(name, value) for name, value in request.GET.items() if name not in ("note", "page")]
    return {"page": page, "asked": asked, "kept": kept}


def _play(member: Membership, form: PreviewForm) -> list[tuple[PullOptions, Memory]]:
    steps, held = [], Held()
    for options in form.steps():
        memory = preview(member, form.caller(), replace(options, held=held))
        if options.moment == Moment.START and form.caller().agent:  # its hook adds to the text
            memory = replace(memory, file=replace(memory.file, text=with_invitation(memory.text)))
        revisions = held.revisions | {item.name for item in memory.items}
        held = Held(revisions, held.spent + len(memory.text.strip().encode()))
        steps.append((options, memory))
    return steps
