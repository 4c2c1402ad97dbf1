"""The memory file: now, at an earlier version, between two, and for a given session."""

import difflib
from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from memory_app.notes.models import Publication, Revision
from memory_app.recall.items import load_words, read_items
from memory_app.recall.pulls import PullOptions, preview, published_file
from memory_app.recall.receipts import Caller
from memory_app.teams.models import Membership, Project
from review.memory.forms.memory_file import DiffForm, VersionForm
from review.pages.access import member_view

VERSIONS_LISTED = 12
CHANGES_LISTED = 200


@member_view
@require_safe
def memory_file(request: HttpRequest, member: Membership) -> HttpResponse:
    project = member.project
    form = VersionForm(request.GET, project.version)
    version = _chosen(form, "version", project.version)
    if numbered := form.is_valid() and form.cleaned_data["version"] is not None:
        memory = published_file(member, version)
    else:
        memory = preview(member, Caller(branch=project.default_branch), PullOptions())
    shown = range(min(version + VERSIONS_LISTED // 2, project.version), 0, -1)[:VERSIONS_LISTED]
    decisions = project.decisions.filter(version__in=shown).select_related("actor", "note")
    makers = {decision.version: decision for decision in decisions.order_by("-pk")}
    context = {
        "form": form,
        "memory": memory,
        "numbered": numbered,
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
    before, after = (published_file(member, version).text.splitlines() for version in (old, new))
    lines = list(_compared(before, after))
    published = [("removed", line) for line in _only_at(project, old, new)]
    published += [("added", line) for line in _only_at(project, new, old)]
    context = {
        "form": form,
        "old": old,
        "new": new,
        "lines": lines if before != after else [],
        "elsewhere": [change for change in published if change not in lines],
        "particulars": list(_particulars_changed(project, old, new)),
        "most": CHANGES_LISTED if len(published) >= CHANGES_LISTED else None,
    }
    return render(request, "memory/diff.html", context)


def _chosen(form: VersionForm | DiffForm, name: str, default: int) -> int:
    version = form.cleaned_data.get(name) if form.is_valid() else None
    return default if version is None else version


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


def _particulars_changed(
    project: Project, old: int, new: int
) -> Iterator[tuple[Revision, list[tuple[str, str, str]]]]:
    """Changes that a note's line may not show, such as a pin or a review date."""
    rows = Publication.objects.filter(project=project).select_related("revision__note")
    changed = rows.at(new).exclude(revision__in=rows.at(old).values("revision"))
    after = list(changed.filter(note__in=rows.at(old).values("note"))[:CHANGES_LISTED])
    before = {
        row.note_id: row.revision
        for row in rows.at(old).filter(note__in=[r.note_id for r in after])
    }
    for row in after:
        if differences := before[row.note_id].differences(row.revision):
            yield row.revision, differences
