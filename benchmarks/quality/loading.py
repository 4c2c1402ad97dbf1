"""Publishes a data set's notes through the real actions, and does the worker's part for them."""

from dataclasses import dataclass

from django.utils.text import slugify

from benchmarks.quality.scoring import Row
from memory_app.distill.llm.phrasing import NOTES_PER_REQUEST
from memory_app.notes.content import Edits
from memory_app.notes.models import Note
from memory_app.pipeline.phrases import phrase, unphrased
from memory_app.recall.maintenance import embed_missing
from memory_app.teams.models import Project, Role, User
from review.actions.drafting import Answers
from review.actions.notes import write

# Each note is to be published as it is, and as an ordinary note.
_REASON = "It is part of the benchmark's data."
_ANSWERS = Answers(risk="overrule", risk_reason=_REASON, both_hold=_REASON)


@dataclass(frozen=True)
class Loaded:
    lead: User
    projects: dict[str, Project]  # by their names in the data
    notes: dict[str, Note]  # by their ids in the data


def load(notes: list[Row], tasks: list[Row]) -> Loaded:
    loaded = Loaded(User.objects.create(username="lead"), {}, {})
    for number, name in enumerate(dict.fromkeys(row["project"] for row in (*notes, *tasks))):
        slug = slugify(name.replace("/", "-"))[:45]
        taken = not slug or Project.objects.filter(slug=slug).exists()
        project = loaded.projects[name] = Project.objects.create(slug=slug + str(number) * taken)
        project.memberships.create(user=loaded.lead, role=Role.LEAD)
    for row in notes:
        edits: Edits = {"statement": row["statement"], "paths": [*filter(None, [row.get("scope")])]}
        edits |= row.get("fields", {})
        decision = write(loaded.projects[row["project"]], loaded.lead, edits, _ANSWERS)
        loaded.notes[row["id"]] = Note.objects.get(pk=decision.note_id or 0)
    for project in loaded.projects.values():
        project.refresh_from_db()
        # Unlike the worker, this goes on after a failure, so that every request is recorded.
        waiting = list(unphrased().filter(project=project))
        for start in range(0, len(waiting), NOTES_PER_REQUEST):
            phrase(project, waiting[start : start + NOTES_PER_REQUEST])
    while embed_missing():
        pass
    return loaded
