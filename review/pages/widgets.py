"""Form widgets that several features use."""

from django import forms


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True
