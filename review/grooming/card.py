"""One finding as its page shows it."""

from functools import cached_property
from typing import Any

from django import forms

from memory_app.notes.models import Note
from memory_app.teams.models import Membership
from review.actions.permissions import may_decide
from review.grooming.advice import advice_for, merged, sides
from review.grooming.models import Finding
from review.grooming.note_facts import NoteFacts
from review.grooming.size import tokens_of
from review.pages.decision_form import DecisionForm, ReasonForm
from review.pages.note_form import ContentForm


def fix_form(finding: Finding, verb: str, note: Note, data: Any = None) -> DecisionForm:
    """It carries the version of each note that was seen."""
    auto_id = f"{verb}-{note}-%s"
    form: DecisionForm
    if verb in ("edit", "merge"):
        form = ContentForm(data, project=finding.project, content=note.revision, auto_id=auto_id)
    else:
        form = (ReasonForm if verb == "dismiss" else DecisionForm)(data, auto_id=auto_id)
    if verb == "merge":
        form.initial["reason"] = merged(*sides(finding))["reason"]
    if verb == "dismiss":
        form.fields["reason"].label = "Why do both hold?"
    form.fields["other_version"] = forms.IntegerField(required=False, widget=forms.HiddenInput)
    return form


class FindingCard:
    """`posted` is a refused form, with the verb and the note that it was for."""

    def __init__(
        self,
        finding: Finding,
        member: Membership,
        posted: tuple[str, Note, DecisionForm] | None = None,
    ) -> None:
        self.finding, self.member = finding, member
        self.verb = posted[0] if posted else ""
        self.chosen = posted[1] if posted else None
        self.posted = posted[2] if posted else None
        self.notes = sides(finding)
        self.advice = advice_for(finding)
        self.facts_of_notes = [NoteFacts(note) for note in self.notes]

    @cached_property
    def may_decide(self) -> bool:
        return all(may_decide(self.member, note.revision) for note in self.notes)

    @property
    def tokens(self) -> int:
        return tokens_of(self.finding.note.revision)

    @property
    def edit_forms(self) -> list[tuple[Note, DecisionForm]]:
        return [(note, self._form("edit", note)) for note in self.notes]

    @cached_property
    def merge_form(self) -> DecisionForm:
        return self._form("merge", self.advice.fixes[0].note)

    @cached_property
    def dismiss_form(self) -> DecisionForm:
        return self._form("dismiss", self.notes[0])

    def _form(self, verb: str, note: Note) -> DecisionForm:
        if self.posted and (self.verb, self.chosen) == (verb, note) and not self.was_a_button:
            return self.posted
        return fix_form(self.finding, verb, note)

    @property
    def was_a_button(self) -> bool:
        """The refused form had nothing to type in, so its own button asks any further question."""
        typed_in = self.posted and {"statement", "reason"} & self.posted.sent
        return bool(self.posted) and not typed_in

    @property
    def asks_more(self) -> bool:
        form = self.posted
        return bool(form and (form.asks_about_risk or form.asks_why_both_hold))
