from django import forms

from review.operations.purge.leak import SHORTEST, Leak


class PurgeForm(forms.Form):
    string = forms.CharField(
        label="The leaked string",
        help_text=f"At least {SHORTEST} letters or digits. Case and punctuation are ignored.",
        widget=forms.Textarea({"rows": 3, "autocomplete": "off", "spellcheck": "false"}),
    )

    def clean_string(self) -> Leak:
        return Leak(self.cleaned_data["string"])
