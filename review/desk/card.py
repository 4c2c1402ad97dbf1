"""Everything a reviewer needs in order to decide about one candidate."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from memory_app.judging.compare import GUESSES
from memory_app.notes.models import Candidate, Comment, Decision, Evidence, Kind, Note
from memory_app.pipeline.queue.ranking import why_here
from memory_app.recall.neighbours import RELATED, Neighbour, neighbours
from memory_app.teams.models import Membership
from review.actions.drafting import LIFETIMES
from review.actions.permissions import may_decide_card
from review.desk.editing import as_proposed, editor_for, kept_edit
from review.desk.forms import CardForm
from review.desk.preview import Preview, preview
from review.pages.decision_form import DecisionForm
from review.pages.touched_paths import whereabouts

Operation = Candidate.Operation
MOST_QUOTES = 5
MOST_NEAREST = 4
SAME_TOPIC = "same topic"
LIKELY_VERB = {
    "contradiction": "supersede",
    "refines": "supersede",
    "differs": "supersede",
    SAME_TOPIC: "supersede",
    "duplicate": "merge",
    "similar": "merge",
}


@dataclass(frozen=True)
class Choice:
    """A note that the card could be merged into, or could supersede."""

    note: Note
    label: str = ""


class Card:
    """`posted` is a refused verb with its form; `search` is a verb with a search for a note."""

    def __init__(
        self,
        candidate: Candidate,
        member: Membership,
        posted: tuple[str, DecisionForm] | None = None,
        search: tuple[str, str] = ("", ""),
    ) -> None:
        self.candidate, self.member = candidate, member
        self.search_verb, self.search_words = search
        self.verb = posted[0] if posted else ""
        self.posted = posted[1] if posted else None

    @cached_property
    def content(self) -> Candidate:
        return as_proposed(self.candidate)

    @cached_property
    def editor(self) -> CardForm:
        if isinstance(self.posted, CardForm):
            return self.posted
        editor = editor_for(self.candidate, kept_edit(self.candidate, self.member.user))
        editor.is_valid()
        return editor

    @property
    def may_edit(self) -> bool:
        card, mine = self.candidate, self.is_mine and self.member.can_propose
        return card.is_pending and card.has_own_wording and (self.may_decide or mine)

    @property
    def is_editing(self) -> bool:
        """Text that differs from the proposal is never out of sight."""
        return bool(self.editor.retyped) or self._has_faulty_field or self.candidate.needs_wording

    @property
    def _has_faulty_field(self) -> bool:
        return any(self.editor.has_error(name) for name in self.editor.edited_fields)

    @cached_property
    def may_decide(self) -> bool:
        return may_decide_card(self.member, self.candidate)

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
        full = len(self.quotes) == MOST_QUOTES
        return self.candidate.evidence.count() - MOST_QUOTES if full else 0

    @property
    def may_be_over(self) -> bool:
        """A workaround gets its whole lifetime from approval, however long ago it was needed."""
        if self.candidate.kind != Kind.WORKAROUND or not self.quotes:
            return False
        return timezone.now() - max(quote.at for quote in self.quotes) > LIFETIMES[Kind.WORKAROUND]

    @cached_property
    def comments(self) -> list[Comment]:
        return list(self.candidate.comments.select_related("author"))

    @property
    def awaits_my_answer(self) -> bool:
        return self.is_mine and any(comment.awaits_answer for comment in self.comments)

    @cached_property
    def whereabouts(self) -> dict[str, list[str]]:
        sessions = [quote.session_id for quote in self.quotes if quote.session_id]
        text = f"{self.content.statement} . {self.content.reason}"
        return whereabouts(self.candidate.project, text, sessions)

    @cached_property
    def outcome(self) -> Decision | None:
        decisions = Decision.objects.filter(
            candidate_changes__candidate=self.candidate,
            candidate_changes__version=self.candidate.version,
        )
        return decisions.select_related("actor").first()

    @property
    def changes_to_note(self) -> list[tuple[str, str, str]]:
        """Apart from the statement, for a card that proposes to change a note."""
        note = self.candidate.target_note if self.candidate.has_own_wording else None
        return note.revision.differences(self.content) if note else []

    @cached_property
    def nearest(self) -> list[Neighbour]:
        """Only those that bear on the card: every statement has some nearest note."""
        card = self.candidate
        if not card.is_pending or card.operation == Operation.RETIRE or card.kind == Kind.HANDOFF:
            return []
        found = neighbours(card.project, self.content, RELATED, MOST_NEAREST)
        return [near for near in found if not near.note or near.note != card.target_note]

    @property
    def conflicts(self) -> list[Neighbour]:
        return [near for near in self.nearest if near.label == "contradiction"]

    @cached_property
    def choices(self) -> list[Choice]:
        candidate = self.candidate
        active = candidate.project.notes.filter(status=Note.Status.ACTIVE)
        choices = []
        # A note that was found by searching is still there after a refusal.
        if words := self.search_words or self._chosen_id:
            found = active.filter(Q(public_id=words) | Q(revision__statement__icontains=words))
            found = found.select_related("revision").order_by("id")
            choices += [Choice(note) for note in found[:MOST_NEAREST]]
        if (target := candidate.target_note) and target.is_active:
            choices.append(Choice(target))
        holders = active.filter(topic=candidate.topic, scope_key=candidate.scope_key)
        choices += [Choice(note, SAME_TOPIC) for note in holders if not note.revision.expired]
        choices += [
            Choice(near.note, near.label)
            for near in self.nearest
            if near.note and near.note.project_id == candidate.project_id
        ]
        unique = {choice.note.pk: choice for choice in choices}  # first position, last label
        return list(unique.values())

    @property
    def _chosen_id(self) -> str:
        against_a_note = self.posted and self.verb in ("merge", "supersede")
        return str(self.editor.cleaned_data.get("note", "")) if against_a_note else ""

    @cached_property
    def open_panel(self) -> str:
        """The decision that the card most likely needs, opened ready for one key."""
        if self.posted:
            return self.verb
        if self.search_words:
            return "supersede" if self.search_verb == "supersede" else "merge"
        candidate = self.candidate
        is_new_note = candidate.operation == Operation.ADD and candidate.kind != Kind.HANDOFF
        if self.may_decide and is_new_note and not candidate.needs_wording and self.choices:
            return LIKELY_VERB.get(self.choices[0].label, "")
        return ""

    @property
    def opens_on_a_guess(self) -> bool:
        return not self.posted and bool(self.choices) and self.choices[0].label in GUESSES

    @property
    def asks_about_risk(self) -> bool:
        flagged = bool(self.candidate.risk) and self.candidate.operation != Operation.RETIRE
        return flagged or bool(self.posted and self.posted.asks_about_risk)

    @property
    def answering_for(self) -> str:
        """The verb that an answer about risk or a contradiction goes to."""
        return self.verb if self.verb in ("merge", "supersede", "reject") else "approve"

    @cached_property
    def preview(self) -> Preview | None:
        if self.candidate.operation == Operation.RETIRE:
            return None
        verb, editor = self.open_panel, self.editor
        against_a_note = verb in ("merge", "supersede") and self.choices
        edits = editor.edits if editor.is_bound and not self._has_faulty_field else {}
        return preview(
            self.candidate, verb, self.choices[0].note if against_a_note else None, edits
        )
