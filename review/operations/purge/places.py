"""Where a leaked string is, in the product's words. It shows ids, and none of the text."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Model

from memory_app.batches import batches
from memory_app.capture.models import Session
from memory_app.common.plurals import count
from memory_app.notes.models import Candidate, Note
from memory_app.teams.models import Project
from review.operations.purge.leak import Leak
from review.operations.purge.rows import NAMES, Found

MOST_NAMED = 20
_HOLDERS: dict[type[Model], str] = {Note: "note", Candidate: "candidate", Session: "session"}


@dataclass
class LeakLocation:
    """What holds the string in one project, or outside any."""

    ids: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by kind
    others: Counter[str] = field(default_factory=Counter)

    def lines(self) -> list[str]:
        named = [
            f"{count(len(ids), kind)}: {', '.join(sorted(ids)[:MOST_NAMED])}"
            + (", …" if len(ids) > MOST_NAMED else "")
            for kind, ids in sorted(self.ids.items())
        ]
        return named + [count(rows, f"{kind} record") for kind, rows in sorted(self.others.items())]


def places(found: Found) -> dict[str, list[str]]:
    """Lines to show, under the name of each project."""
    by_project: dict[int | None, LeakLocation] = defaultdict(LeakLocation)
    for table, keys in found.items():
        for batch in batches(keys):
            for row in table._base_manager.filter(pk__in=batch):
                place = by_project[project_of(row)]
                if holder := _holder_of(row):
                    place.ids[_HOLDERS[type(holder)]].add(holder.public_id)
                else:
                    place.others[str(table._meta.verbose_name)] += 1
    slugs = {project.pk: project.slug for project in Project.objects.all()}
    named = {slugs.get(pk or 0, "Outside any project"): at for pk, at in by_project.items()}
    return {name: named[name].lines() for name in sorted(named)}


def kept_names(leak: Leak) -> list[str]:
    """Such as "the project shop", for each name that holds the string."""
    return [
        f"the {table._meta.verbose_name} {name}"
        for table, column in NAMES.items()
        for name in table._base_manager.values_list(column, flat=True)
        if leak.erase(name) != name
    ]


def project_of(row: Model) -> int | None:
    owners = (getattr(row, name, None) for name in ("note", "candidate", "decision"))
    project: int | None = getattr(row, "project_id", None)
    return project or next((owner.project_id for owner in owners if owner), None)


def _holder_of(row: Model) -> Note | Candidate | Session | None:
    owners = (row, *(getattr(row, kind, None) for kind in _HOLDERS.values()))
    return next((each for each in owners if isinstance(each, Note | Candidate | Session)), None)
