"""Narrowing the lists. A filter that makes no sense is ignored."""

from typing import Any

from django import forms

ANY = [("", "Any")]


class Filter(forms.Form):
    def chosen(self, name: str) -> Any:
        self.is_valid()
        return self.cleaned_data.get(name)

    @property
    def narrows(self) -> bool:
        return any(self.chosen(name) for name in self.fields)
