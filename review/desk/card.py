"""Everything a reviewer needs in order to decide about one candidate."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q

from memory_app.notes.models import Candidate, Decision, Evidence, Kind, Note, Revision
from memory_app.pipeline.queue.ranking import why_here
from memory_app.recall.effects import Effect, effect_of
from memory_app.recall.neighbours import Neighbour, neighbours
from memory_app.teams.models import Membership
from review.actions.candidates import draft_for
from review.actions.permissions import may_decide_card
from review.desk.forms import AgainstNoteForm, CommentForm, QuestionForm, RejectForm, RewordForm
from review.pages.decision_form import DecisionForm
from review.pages.note_form import ContentForm, standing_of

Operation = Candidate.Operation
MOST_QUOTES = 5
MOST_NEAREST = 4

FORMS: dict[str, type[DecisionForm]] = {
    "approve": ContentForm,
    "merge": AgainstNoteForm,
    "supersede": AgainstNoteForm,
    "reject": RejectForm,
    "ask": QuestionForm,
    "comment": CommentForm,
    "reword": RewordForm,
}


@dataclass(frozen=True)
class Choice:
    """A note that the card could be merged into, or could supersede."""

    note: Note
    label: str = ""


def card_form(verb: str, candidate: Candidate, data: Any = None) -> Any:
    form_class = FORMS.get(verb, DecisionForm)
    options: dict[str, Any] = {"auto_id": f"{verb}-%s", "initial": {}}
    if issubclass(form_class, ContentForm):
        # A merge starts from the note's wording, which is not known until one is chosen.
        options |= {"project": candidate.project, "content": None if verb == "merge" else candidate}
        if target := candidate.target_note:
            options["initial"] = {"standing": standing_of(target.revision)}
    elif form_class is RewordForm:
        options["initial"] = {"statement": candidate.statement, "reason": candidate.reason}
    return form_class(data, **options)


class Card:
    """`posted` is a refused verb with its form; `finding` is a verb with a search for a note."""

    def __init__(
        self,
        candidate: Candidate,
        member: Membership,
        posted: tuple[str, DecisionForm] | None = None,
        finding: tuple[str, str] = ("", ""),
    ) -> None:
        self.candidate, self.member = candidate, member
        self.wanted_for, self.wanted = finding
        self.verb = posted[0] if posted else ""
        self.posted = posted[1] if posted else None

    @cached_property
    def forms(self) -> dict[str, DecisionForm]:
        forms = {verb: card_form(verb, self.candidate) for verb in FORMS}
        return forms | ({self.verb: self.posted} if self.posted else {})

    @cached_property
    def may_decide(self) -> bool:
        return may_decide_card(self.member, self.candidate)

    @property
    def has_own_wording(self) -> bool:
        return self.candidate.operation not in (Operation.RETIRE, Operation.SHARE)

    @property
    def in_handoff_lane(self) -> bool:
        return self.candidate.kind == Kind.HANDOFF and not self.candidate.target_id

    @property
    def is_mine(self) -> bool:
        return self.candidate.author_id == self.member.user_id

    @cached_property
    def vouched(self) -> bool:
        return self.candidate.vouches.filter(user=self.member.user_id).exists()

    @cached_property
    def why(self) -> str:
        return why_here(self.candidate)

    @cached_property
    def quotes(self) -> list[Evidence]:
        return list(self.candidate.evidence.select_related("speaker")[:MOST_QUOTES])

    @cached_property
    def more_quotes(self) -> int:
        return self.candidate.evidence.count() - len(self.quotes)

    @cached_property
    def comments(self) -> list[Any]:
        return list(self.candidate.comments.select_related("author"))

    @cached_property
    def outcome(self) -> Decision | None:
        decisions = Decision.objects.filter(
            candidate_changes__candidate=self.candidate,
            candidate_changes__version=self.candidate.version,
        )
        return decisions.select_related("actor").first()

    @cached_property
    def nearest(self) -> list[Neighbour]:
        candidate = self.candidate
        if not candidate.is_pending or candidate.operation == Operation.RETIRE:
            return []
        found = [] if candidate.kind == Kind.HANDOFF else neighbours(candidate.project, candidate)
        others = [near for near in found if not near.note or near.note != candidate.target_note]
        return others[:MOST_NEAREST]

    @property
    def conflicts(self) -> list[Neighbour]:
        return [near for near in self.nearest if near.label == "contradiction"]

    @cached_property
    def choices(self) -> list[Choice]:
        candidate = self.candidate
        active = candidate.project.notes.filter(status=Note.Status.ACTIVE).select_related(
            "revision"
        )
        choices = []
        if words := self.wanted:
            found = active.filter(Q(public_id=words) | Q(revision__statement__icontains=words))
            choices += [Choice(note) for note in found.order_by("id")[:MOST_NEAREST]]
        if (target := candidate.target_note) and target.is_active:
            choices.append(Choice(target))
        holders = active.filter(topic=candidate.topic, scope_key=candidate.scope_key)
        choices += [Choice(note, "same topic") for note in holders if not note.revision.expired]
        choices += [
            Choice(near.note, "" if near.label == "compatible" else near.label)
            for near in self.nearest
            if near.note and near.note.project_id == candidate.project_id
        ]
        unique = {choice.note.pk: choice for choice in choices}  # the first place, the last label
        return list(unique.values())

    @cached_property
    def open_panel(self) -> str:
        """The decision that the card most likely needs, opened ready for one key."""
        if self.posted:
            return self.verb
        candidate = self.candidate
        if self.wanted:
            return "supersede" if self.wanted_for == "supersede" else "merge"
        if candidate.operation == Operation.RETIRE:
            return ""
        if candidate.operation == Operation.ADD and candidate.kind != Kind.HANDOFF and self.choices:
            if self.choices[0].label in ("contradiction", "same topic"):
                return "supersede"
            if self.choices[0].label == "duplicate":
                return "merge"
        return "approve" if candidate.needs_wording or self.conflicts else ""

    @cached_property
    def draft(self) -> Revision | None:
        try:
            return draft_for(self.candidate)
        except ValidationError:  # its expiry passed while it waited; approving says so
            return None

    @cached_property
    def effect(self) -> Effect | None:
        if not self.draft or self.candidate.operation == Operation.RETIRE:
            return None
        replaced = self.choices[0].note if self.open_panel == "supersede" and self.choices else None
        return effect_for(self.candidate, self.draft, replaced)


def effect_for(candidate: Candidate, draft: Revision, replaced: Note | None = None) -> Effect:
    if candidate.operation in (Operation.UPDATE, Operation.SUPERSEDE):
        replaced = replaced or candidate.target_note
    if draft.risk:
        draft.delivery = "rule"  # the only way it can be published (law 5)
    return effect_of(candidate.project, draft, replacing=[replaced] if replaced else [])
