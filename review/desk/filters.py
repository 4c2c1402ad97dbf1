"""Narrowing the list of cards."""

from django import forms
from django.db.models import Q, QuerySet

from memory_app.notes.models import Candidate, Kind
from review.pages.filters import ANY, Filter


class CardFilter(Filter):
    FLAGS = {
        "contradiction": ("Contradiction", Q(hint__in=["contradiction", "differs"])),
        "duplicate": ("Likely duplicate", Q(hint__in=["duplicate", "refines", "similar"])),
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
