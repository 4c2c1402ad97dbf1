"""Uploading transcripts in the browser."""

from django import forms
from django.core.files.uploadedfile import UploadedFile

from review.pages.widgets import SeveralFilesInput

MOST_FILES, MOST_MEGABYTES = 100, 200


class UploadForm(forms.Form):
    transcripts = forms.Field(
        widget=SeveralFilesInput({"accept": ".jsonl,.ndjson,.json,.md"}),
        label="Transcript files",
        help_text=f"Up to {MOST_FILES} files and {MOST_MEGABYTES} MB at a time. "
        "Secrets are redacted before anything is stored.",
        error_messages={"required": "Choose at least one file."},
    )

    def clean_transcripts(self) -> list[UploadedFile]:
        files: list[UploadedFile] = self.cleaned_data["transcripts"]
        if len(files) > MOST_FILES:
            raise forms.ValidationError(
                f"That is {len(files)} files, and the limit is {MOST_FILES}. "
                "Send fewer, or run `memory backfill`."
            )
        if sum(file.size or 0 for file in files) > MOST_MEGABYTES * 1_000_000:
            raise forms.ValidationError(
                f"That is more than {MOST_MEGABYTES} MB. Send fewer, or run `memory backfill`."
            )
        return files
