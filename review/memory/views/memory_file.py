"""The memory file: now, at an earlier version, between two, and for a given session."""

import difflib
from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory_app.notes.models import Decision, Publication
from memory_app.recall.items import load_words, read_items
from memory_app.recall.models import Moment
from memory_app.recall.pulls import Ask, Memory, preview
from memory_app.recall.receipts import Caller
from memory_app.teams.models import Membership, Project
from review.memory.forms.memory_file import DiffForm, PreviewForm, VersionForm
from review.pages.access import member_view

VERSIONS_LISTED = 12
CHANGES_LISTED = 200


@member_view
@require_safe
def memory_file(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = VersionForm(request.GET, project.version)
    version = _chosen(form, "version", project.version)
    shown = range(min(version + VERSIONS_LISTED // 2, project.version), 0, -1)[:VERSIONS_LISTED]
    decisions = project.decisions.filter(version__in=shown).select_related("actor", "note")
    makers = {decision.version: decision for decision in decisions.order_by("-pk")}
    context = {
        "form": form,
        "memory": _file_at(member, version),
        "is_current": version == project.version,
        "versions": [makers[number] for number in shown if number in makers],
    }
    return render(request, "memory/file.html", context)


@member_view
@require_safe
def diff(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = DiffForm(request.GET, project.version)
    new = _chosen(form, "to", project.version)
    old = _chosen(form, "from", max(new - 1, 0))
    before, after = (_file_at(member, version).text.splitlines() for version in (old, new))
    lines = list(_compared(before, after))
    published = [("removed", line) for line in _only_at(project, old, new)]
    published += [("added", line) for line in _only_at(project, new, old)]
    context = {
        "form": form,
        "old": old,
        "new": new,
        "lines": lines if before != after else [],
        "elsewhere": [change for change in published if change not in lines],
        "most": CHANGES_LISTED if len(published) >= CHANGES_LISTED else None,
    }
    return render(request, "memory/diff.html", context)


@member_view
@require_safe
def preview_page(request: HttpRequest, member: Membership) -> HttpResponse:
    usual = {"agent": "claude-code", "branch": member.project.default_branch}
    form = PreviewForm(request.GET or usual)
    steps: list[tuple[str, Memory]] = []
    sent: set[str] = set()
    for ask in form.asks() if form.is_valid() else []:
        memory = preview(member, form.caller(), ask, sent=sent)
        sent |= {item.id for item in memory.items}
        steps.append(
            ("At session start" if ask.moment == Moment.START else "At the first prompt", memory)
        )
    return render(request, "memory/preview.html", {"form": form, "steps": steps})


def _chosen(form: VersionForm | DiffForm, name: str, default: int) -> int:
    version = form.cleaned_data.get(name) if form.is_valid() else None
    return default if version is None else version


def _file_at(member: Membership, version: int) -> Memory:
    """An earlier file is shown as of its publication, with the notes that have expired since."""
    project, at = member.project, None
    if version < project.version:
        makers = Decision.objects.filter(project=project, version=version).order_by("pk")
        at = makers.values_list("at", flat=True).first()
    return preview(member, Caller(branch=project.default_branch), Ask(as_of=at), version)


def _compared(before: list[str], after: list[str]) -> Iterator[tuple[str, str]]:
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        yield from (("same" if change == "equal" else "removed", x) for x in before[start:end])
        if change != "equal":
            yield from (("added", line) for line in after[new_start:new_end])


def _only_at(project: Project, version: int, other: int) -> list[str]:
    """The lines published at one version and not at the other, whatever their scope."""
    rows = Publication.objects.filter(project=project)
    here = rows.at(version).exclude(revision__in=rows.at(other).values("revision"))
    items = list(read_items(project, here.order_by("pk")[:CHANGES_LISTED]))
    theirs = list(read_items(project, rows.at(other).filter(note__in=[i.note_pk for i in items])))
    load_words(items)
    load_words(theirs)
    unchanged = {item.line for item in theirs}
    return [item.line for item in items if item.line not in unchanged]
