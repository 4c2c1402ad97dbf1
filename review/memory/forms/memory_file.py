"""What the pages about the memory file ask for."""

from functools import partial
from typing import Any

from django import forms

from memory_app.common.protocol import ASKED_FOR, HOOKED_AGENTS, INVITATION, WITHOUT_PROMPT_HOOK
from memory_app.recall.models import Moment
from memory_app.recall.pulls import PullOptions
from memory_app.recall.receipts import Caller


class VersionField(forms.IntegerField):
    def __init__(self, label: str, latest: int) -> None:
        message = f"The versions so far are 0 to {latest}."
        super().__init__(
            label=label,
            min_value=0,
            max_value=latest,
            required=False,
            error_messages={"min_value": message, "max_value": message},
        )


class VersionForm(forms.Form):
    def __init__(self, data: Any, latest: int) -> None:
        super().__init__(data)
        self.fields["version"] = VersionField("Version", latest)


class DiffForm(forms.Form):
    def __init__(self, data: Any, latest: int) -> None:
        super().__init__(data)
        self.fields["from"] = VersionField("From version", latest)
        self.fields["to"] = VersionField("To version", latest)


class PreviewForm(forms.Form):
    agent = forms.ChoiceField(
        choices=[*((name, name) for name in HOOKED_AGENTS), ("", "MCP or HTTP")], required=False
    )
    branch = forms.CharField(max_length=255, required=False)
    paths = forms.CharField(
        max_length=5000,
        required=False,
        widget=forms.TextInput({"placeholder": "src/api/, web/cart.ts"}),
    )
    task = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.TextInput({"placeholder": "A prompt"}),
    )
    error = forms.CharField(
        max_length=2000,
        required=False,
        widget=forms.TextInput({"placeholder": "An error message"}),
    )

    def caller(self) -> Caller:
        return Caller(self.cleaned_data["agent"], branch=self.cleaned_data["branch"])

    def steps(self) -> list[PullOptions]:
        """The requests that this agent would make."""
        agent, task, error = (self.cleaned_data[name] for name in ("agent", "task", "error"))
        paths = [path.strip() for path in self.cleaned_data["paths"].split(",") if path.strip()]
        if not agent:
            return [PullOptions(paths=paths, task=task)]
        asks_again = agent not in WITHOUT_PROMPT_HOOK
        hooked = partial(PullOptions, max_bytes=ASKED_FOR, asks_again=asks_again)
        steps = [hooked(paths=paths, max_bytes=ASKED_FOR - len(INVITATION))]
        if task and asks_again:
            steps.append(hooked(Moment.PROMPT, task=task, recent_paths=paths))
        if paths:
            steps.append(hooked(Moment.TOUCH, paths, earlier=[task] if asks_again else []))
        if error:
            steps.append(hooked(Moment.FAILURE, task=error))
        return steps


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search for",
        max_length=2000,
        required=False,
        widget=forms.SearchInput(
            {
                "placeholder": "Words, a path or an error message",
                "autofocus": True,
                "autocomplete": "off",
            }
        ),
    )
