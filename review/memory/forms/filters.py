"""Narrowing the list of notes, and the log."""

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory_app.notes.models import Decision, Delivery, Kind, Note
from memory_app.recall.entities import mentioning
from memory_app.teams.models import Membership
from review.pages.filters import ANY, Filter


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
