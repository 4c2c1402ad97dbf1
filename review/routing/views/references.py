"""The repository's rule files, as the product has read them."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from memory_app.pipeline.models import LastCheck
from memory_app.pipeline.repository.references import (
    MOST_ADOPTED,
    MOST_BYTES,
    RuleFileImporter,
    forget_rule_file,
)
from memory_app.teams.models import Membership
from memory_app.text.strings import one_line
from review.pages.access import developer_view, lead_view, member_view
from review.pages.paging import page_of
from review.routing.forms import RuleFilesForm
from review.routing.items import catch_up

MOST_REFUSALS = 10


@member_view
@require_safe
def references(request: HttpRequest, member: Membership) -> HttpResponse:
    return _show(request, member, RuleFilesForm(None, None, member=member))


def _show(request: HttpRequest, member: Membership, form: RuleFilesForm) -> HttpResponse:
    project = member.project
    rows = project.references.all()
    counts = dict(rows.order_by().values_list("file").annotate(Count("pk")))
    files = project.rule_files.defer("text").select_related("changed_by")
    words, file = (one_line(request.GET.get(name, ""))[:500] for name in ("q", "file"))
    rows = rows.filter(statement__icontains=words)
    context = {
        "form": form,
        "files": [(each, counts.get(each.path, 0)) for each in files],
        "page": page_of(request, rows.filter(file=file) if file else rows, 100),
        "words": words,
        "chosen": file,
        "last_check": LastCheck.objects.filter(project=project).first(),
    }
    return render(request, "routing/references.html", context, status=422 if form.errors else 200)


@developer_view
@require_POST
def upload(request: HttpRequest, member: Membership) -> HttpResponse:
    form = RuleFilesForm(request.POST, request.FILES, member=member)
    if not form.is_valid():
        return _show(request, member, form)
    importer = RuleFileImporter(member, form.cleaned_data["adopt"], MOST_ADOPTED)
    for file in form.cleaned_data["uploads"]:
        importer.load(form.path_of(file.name), file.read(MOST_BYTES + 1))
    catch_up(member.project)
    if importer.counts["file"]:
        messages.success(request, importer.summary())
    for refusal in importer.refusals[:MOST_REFUSALS]:
        messages.error(request, refusal)
    page = "first-review" if importer.counts["candidate"] else "references"
    return redirect(page, member.project.slug)


@lead_view
@require_POST
def forget(request: HttpRequest, member: Membership) -> HttpResponse:
    path = one_line(request.POST.get("path", ""))
    forget_rule_file(get_object_or_404(member.project.rule_files, path=path))
    messages.success(request, f"Forgot {path}. The repository is unchanged.")
    return redirect("references", member.project.slug)
