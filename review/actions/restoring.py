"""What going back would do to each note. Undo and roll back show it first, and report it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from memory_app.notes.models import Decision, Note, Publication, Revision
from memory_app.recall.lines import note_line, tokens_needed
from memory_app.teams.models import Project
from review.actions.drafting import Answers, says_the_same
from review.actions.following import describe_effect
from review.actions.publishing import always_served
from review.actions.refusals import HighRisk

NO_ROOM = "Rules and pins would exceed the budget. Raise that, or demote or unpin another note."


@dataclass
class NoteRestore:
    """One note, as a project publishes it `now` and as it did `then`. None is not at all."""

    note: Note
    now: Revision | None
    then: Revision | None
    obstacle: str = ""  # why agents cannot be given it as it was
    warning: str = ""
    elsewhere: list[str] = field(default_factory=list)  # what other projects would notice

    @property
    def lines(self) -> list[tuple[str, str]]:
        sides = [("removed", self.now), ("added", self.then)]
        if self.now == self.then:
            sides = [("same", self.now)]
        return [(change, note_line(str(self.note), side)) for change, side in sides if side]

    @property
    def guards(self) -> tuple[str, str] | None:
        """Now and then, if they differ. A note's line does not show its guard."""
        now, then = (side.as_texts["guard"] if side else "" for side in (self.now, self.then))
        return (now, then) if now != then else None

    @property
    def brings_back_words(self) -> bool:
        return bool(self.then and not (self.now and says_the_same(self.now, self.then)))

    @property
    def is_risky(self) -> bool:
        return bool(self.then and self.then.risk) and self.brings_back_words

    @property
    def not_restored(self) -> str:
        return f"{self.note} (“{self.then or self.now}”) is not restored. {self.obstacle}"


@dataclass(frozen=True)
class RestoreResult:
    decision: Decision
    steps: list[NoteRestore]

    @property
    def remarks(self) -> list[str]:
        """What was not restored, and what happened in other projects."""
        blocked = [step.not_restored for step in self.steps if step.obstacle]
        return blocked + [f"{step.note}: {said}" for step in self.steps for said in step.elsewhere]


def published_in(project: Project, notes: Iterable[Note]) -> dict[int | None, Revision]:
    rows = Publication.objects.live().filter(project=project, note__in=list(notes))
    return {row.note_id: row.revision for row in rows.select_related("revision")}


def obstacle_to(note: Note, revision: Revision | None, project: Project) -> str:
    """Why the project's agents would not get this revision, even if it were published."""
    if revision and revision.expired:
        ended = f"{timezone.localtime(revision.expires_at):%Y-%m-%d %H:%M}"
        return f"It expired on {ended}. Its own page can give it a new end."
    if revision and note.project_id != project.pk and not note.is_active:
        return f"It belongs to {note.project}, where it is {note.status}."
    return ""


def effects_everywhere(step: NoteRestore) -> list[str]:
    """For a rule of the organisation."""
    effect = describe_effect("every project", step.now, step.then, step.then)
    return [effect] if effect else []


def beyond_budget(project: Project, steps: Sequence[NoteRestore]) -> list[NoteRestore]:
    """The rules and pins that would no longer fit, since the budget has been lowered or filled."""
    coming = {step.note.pk: step.then for step in steps if step.then and step.then.always_served}
    if not coming:
        return []
    served = {revision.note_id: revision for revision in always_served(project)}
    room = max(project.budget, tokens_needed(project.slug, served.values()))
    for step in steps:
        if step.note.pk not in coming:
            served.pop(step.note.pk, None)
    if tokens_needed(project.slug, (served | coming).values()) <= room:
        return []
    left = []
    for step in steps:
        if revision := coming.get(step.note.pk):
            with_it = served | {step.note.pk: revision}
            if tokens_needed(project.slug, with_it.values()) <= room:
                served = with_it
            else:
                left.append(step)
    return left


def confirm_risks(steps: Iterable[NoteRestore], answers: Answers) -> list[str]:
    """A high-risk rule comes back only with a lead's reason. Returns sentences for the log."""
    risky = [step.then for step in steps if step.then and step.is_risky]
    if risky and not (answers.risk == "confirm" and answers.risk_reason.strip()):
        raise HighRisk(risky[0].risk)
    return [f"Confirmed the high-risk rule {each.note}: {answers.risk_reason}" for each in risky]
