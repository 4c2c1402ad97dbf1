"""Publishing again, as a new version, the notes that were live at an earlier one."""

from collections.abc import Collection

from memory_app.notes.models import Candidate, Decision, Note, Publication, Share
from memory_app.recall.conflicts import known_conflicts
from memory_app.teams.access import require_lead
from memory_app.teams.models import Project, User
from review.actions.drafting import NO_ANSWERS, Answers
from review.actions.following import describe_effect, revision_to_serve
from review.actions.notes import settle_suspension
from review.actions.refusals import Refused
from review.actions.restoring import (
    NO_ROOM,
    NoteRestore,
    RestoreResult,
    beyond_budget,
    confirm_risks,
    effects_everywhere,
    obstacle_to,
)
from review.actions.transaction import OpenDecision, deciding, require_reason

Status = Note.Status


def roll_back(
    project: Project,
    version: int,
    actor: User,
    reason: str,
    answers: Answers = NO_ANSWERS,
    *,
    seen: int,
    leave_out: Collection[str] = (),
) -> RestoreResult:
    """`seen` is the current version. The notes whose ids are in `leave_out` stay as they are."""
    reason = f"To version {version}: {require_reason(reason, 'Say why you are rolling back.')}"
    with deciding(project, actor, Decision.Action.ROLL_BACK, reason=reason) as open_decision:
        require_lead(open_decision.member)
        if open_decision.project.version != seen:
            raise Refused("Memory has changed since you saw the diff. Look at it again.")
        if not 0 <= version < seen:
            raise Refused(f"There is no earlier version {version}.")
        steps = plan_roll_back(project, version, actor, leave_out)
        possible = [step for step in steps if not step.obstacle]
        if not possible:
            raise Refused(" ".join(["Nothing would change.", *(s.not_restored for s in steps)]))
        for confirmed in confirm_risks(possible, answers):
            open_decision.explain(confirmed)
        for step in steps:
            if step.obstacle:
                open_decision.explain(f"{step.note} is not restored. {step.obstacle}")
            else:
                _apply(open_decision, step, reason)
        open_decision.decision.note = None
    return RestoreResult(open_decision.decision, steps)


def _apply(open_decision: OpenDecision, step: NoteRestore, reason: str) -> None:
    if step.note.project_id != open_decision.project.pk:
        open_decision.accept_share(step.note, step.then)
    elif step.then is None:
        open_decision.set_status(step.note, Status.ARCHIVED, reason=f"Rolled back. {reason}")
    else:
        open_decision.revise(step.note, step.then)
        open_decision.set_status(step.note, Status.ACTIVE)
        settle_suspension(open_decision, step.note, Candidate.Status.REJECTED)


def plan_roll_back(
    project: Project, version: int, actor: User, leave_out: Collection[str] = ()
) -> list[NoteRestore]:
    """A step for each note that differs between that version and now."""
    rows = Publication.objects.filter(project=project).select_related("note__project", "revision")
    now = {row.note: row.revision for row in rows.live().filter(from_version__gt=version)}
    then = {row.note: row.revision for row in rows.at(version).exclude(to_version=None)}
    steps = [
        NoteRestore(note, now.get(note), then.get(note))
        for note in sorted(now | then, key=lambda note: note.pk)
        if now.get(note) != then.get(note)
    ]
    for step in steps:
        step.obstacle = _obstacle(project, step, leave_out)
    for step in beyond_budget(project, [step for step in steps if not step.obstacle]):
        step.obstacle = NO_ROOM
    _keep_topics_unique(project, steps)
    _warn(project, version, steps)
    _add_effects_elsewhere(project, actor, steps)
    return steps


def _obstacle(project: Project, step: NoteRestore, leave_out: Collection[str]) -> str:
    if step.note.project != project and step.note.project.is_organisation:
        return "The organisation decides its rules. Record or lift an exception on its page."
    if step.note.public_id in leave_out:
        return "It was left out."
    return obstacle_to(step.note, step.then, project)


def _keep_topics_unique(project: Project, steps: list[NoteRestore]) -> None:
    """A note cannot go back to a topic that is held by one which is not being rolled back."""
    own = [step for step in steps if step.note.project_id == project.pk]
    staying = [step for step in own if step.obstacle]
    while staying:
        holder = staying.pop()
        if holder.now is None or holder.now.expired:
            continue
        held = holder.now.topic, holder.now.scope_key
        for step in own:
            if step.then and not step.obstacle and (step.then.topic, step.then.scope_key) == held:
                step.obstacle = f"{holder.note} now holds its topic, {holder.now.topic}."
                staying.append(step)


def _warn(project: Project, version: int, steps: list[NoteRestore]) -> None:
    wrong = project.decisions.filter(wrong=True, version__gt=version, undone_by=None)
    found_wrong = {each.note_id: each for each in wrong.select_related("actor").order_by("pk")}
    in_rule_files = {revision for revision, rival in known_conflicts(project) if rival is None}
    for step in steps:
        if step.then and (decision := found_wrong.get(step.note.pk)):
            step.warning = f"{decision.actor} took it out as wrong. {decision.reason}".strip()
        elif step.then and step.then.pk in in_rule_files:
            step.warning = "A rule file covers or contradicts it, so agents would not be given it."


def _add_effects_elsewhere(project: Project, actor: User, steps: list[NoteRestore]) -> None:
    moving = {step.note.pk: step for step in steps if not step.obstacle}
    if project.is_organisation:
        for step in moving.values():
            step.elsewhere = effects_everywhere(step)
        return
    shares = Share.objects.filter(note__project=project, note__in=list(moving)).order_by("project")
    for share in shares.select_related("project", "note__project", "revision"):
        step = moving[share.note_id]
        accepted = step.then and revision_to_serve(share, step.note.revision, step.then, actor)
        served = share.revision if step.now else None
        if effect := describe_effect(share.project, served, accepted, step.then):
            step.elsewhere.append(effect)
