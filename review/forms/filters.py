"""Narrowing the lists. A filter that makes no sense is ignored."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory_app.notes.models import Candidate, Decision, Delivery, Kind, Note
from memory_app.recall.entities import mentioning
from memory_app.teams.models import Membership

ANY = [("", "Any")]


class Filter(forms.Form):
    def chosen(self, name: str) -> Any:
        self.is_valid()
        return self.cleaned_data.get(name)

    @property
    def narrows(self) -> bool:
        return any(self.chosen(name) for name in self.fields)


class CardFilter(Filter):
    FLAGS = {
        "contradiction": ("Contradiction", Q(hint=Candidate.Hint.CONTRADICTION)),
        "duplicate": ("Likely duplicate", Q(hint=Candidate.Hint.DUPLICATE)),
        "risk": ("High risk", ~Q(risk="")),
        "wording": ("Needs wording", Q(needs_wording=True)),
    }

    q = forms.CharField(required=False, max_length=200, label="Words or topic")
    kind = forms.ChoiceField(required=False, choices=[*ANY, *Kind.choices])
    flag = forms.ChoiceField(
        required=False, choices=[*ANY, *((key, label) for key, (label, _) in FLAGS.items())]
    )
    source = forms.ChoiceField(required=False, choices=[*ANY, *Candidate.Source.choices])

    def apply(self, cards: QuerySet[Candidate]) -> QuerySet[Candidate]:
        if words := self.chosen("q"):
            cards = cards.filter(Q(statement__icontains=words) | Q(topic__icontains=words))
        if flag := self.chosen("flag"):
            cards = cards.filter(self.FLAGS[flag][1])
        exact = {name: self.chosen(name) for name in ("kind", "source")}
        return cards.filter(**{name: value for name, value in exact.items() if value})


class NoteFilter(Filter):
    q = forms.CharField(required=False, max_length=200, label="Words or topic")
    entity = forms.CharField(required=False, max_length=200, label="File, symbol or package")
    kind = forms.ChoiceField(required=False, choices=[*ANY, *Kind.choices])
    only = forms.ChoiceField(
        required=False,
        label="Show",
        choices=[
            ("", "All"),
            ("rules", "Rules"),
            ("pinned", "Pinned"),
            ("search", "Search only"),
            ("due", "Due for review"),
            ("drift", "Needs verification"),
            ("mine", "Owned by me"),
        ],
    )

    def apply(self, notes: QuerySet[Note], member: Membership) -> QuerySet[Note]:
        if entity := self.chosen("entity"):
            notes = notes.filter(pk__in=mentioning(member.project, entity))
        if words := self.chosen("q"):
            notes = notes.filter(
                Q(revision__statement__icontains=words)
                | Q(topic__icontains=words)
                | Q(public_id=words)
            )
        if kind := self.chosen("kind"):
            notes = notes.filter(revision__kind=kind)
        subsets = {
            "rules": Q(revision__delivery=Delivery.RULE),
            "pinned": Q(revision__pinned=True),
            "search": Q(revision__delivery=Delivery.SEARCH),
            "due": Q(revision__review_on__lte=timezone.localdate()),
            "drift": ~Q(drift=""),
            "mine": Q(owner=member.user_id),
        }
        return notes.filter(subsets.get(self.chosen("only"), Q()))


class LogFilter(Filter):
    action = forms.ChoiceField(required=False, choices=[*ANY, *Decision.Action.choices])
    who = forms.CharField(required=False, max_length=150, label="Username")

    def apply(self, decisions: QuerySet[Decision]) -> QuerySet[Decision]:
        exact = {"action": self.chosen("action"), "actor__username": self.chosen("who")}
        return decisions.filter(**{name: value for name, value in exact.items() if value})
