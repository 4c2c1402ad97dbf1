"""Choosing where a lesson goes, and bringing rule files."""

from typing import Any

from django import forms

from memory_app.common.guards import GUARD_LISTS
from memory_app.notes.content import Edits
from memory_app.notes.models import Candidate, Delivery, Note
from memory_app.teams.models import Membership
from review.desk.editing import editor_options, kept_edit
from review.pages.guard_fields import guard_fields, guard_from
from review.pages.note_form import ContentForm
from review.pages.widgets import SeveralFilesInput
from review.routing.lines import files_for

GUARD = "hook"  # the name that links and scripts already use for this choice
FOR_LEADS = (Delivery.RULE, GUARD)
HOMES = {
    "rule": ("A rule", "Always served within its scope, ahead of ordinary notes."),
    "search": ("A search-only note", "Takes no room in the memory file. Agents find it by asking."),
    "line": ("A line in a rule file", "Reviewed like code. You get a patch."),
    GUARD: (
        "A note with a guard",
        "For what agents are told and still break. It refuses them.",
    ),
    "skill": ("A skill", "For a procedure that agents load when they need it. You get a SKILL.md."),
}


class RouteForm(ContentForm):
    to = forms.ChoiceField(error_messages={"required": "Choose where it goes."})
    file = forms.ChoiceField(required=False, label="Rule file, for a line")
    serve = forms.BooleanField(
        required=False,
        label="Serve it as a note meanwhile",
        help_text="For a line or skill. It gives way once its line is in the repository.",
    )

    def __init__(
        self, data: Any, *, member: Membership, seen: Candidate | Note, wanted: str
    ) -> None:
        """Without `data`, a card comes with the edit that this person has typed into it."""
        self.homes = {k: v for k, v in HOMES.items() if member.is_lead or k not in FOR_LEADS}
        self.is_card = isinstance(seen, Candidate)
        chosen = {"to": wanted if wanted in self.homes else "line", "serve": True}
        if isinstance(seen, Candidate):
            chosen["serve"] = not seen.risk
            if data is None and (kept := kept_edit(seen, member.user)):
                data = kept | chosen
            super().__init__(data, **editor_options(seen))
        else:
            super().__init__(data, project=member.project, content=seen.revision)
        self.initial.update(chosen)
        self.rule_files = files_for(member.project, self.initial["paths"])
        self.fields["to"].choices = [(key, key) for key in self.homes]  # type: ignore[attr-defined]
        self.fields["file"].choices = [(path, path) for path in self.rule_files]  # type: ignore[attr-defined]

    @property
    def stays_in_memory(self) -> bool:
        return self.cleaned_data["to"] in Delivery.values or self._gives_a_guard

    @property
    def _gives_a_guard(self) -> bool:
        """The first release's form had no guard fields, and took banned text from backticks.

        Such a post still opens an item, whose page leads to a guard.
        """
        statement = self.cleaned_data.get("statement") or ""
        is_older = guard_fields().keys().isdisjoint(self.sent) and "`" in statement
        return self.cleaned_data.get("to") == GUARD and (self.has_guard or not is_older)

    @property
    def folded_fields(self) -> list[forms.BoundField]:
        return [field for field in super().folded_fields if field.name not in guard_fields()]

    def clean(self) -> None:
        lists = (self.cleaned_data.get(f"guard_{name}") for name in GUARD_LISTS)
        if self._gives_a_guard and not any(lists):
            self.add_error(None, "Say what the guard refuses: a command, a path or some text.")

    @property
    def edits(self) -> Edits:
        edits = super().edits if self.is_card else {}  # a note is reworded on its own page
        if self._gives_a_guard:
            edits["guard"] = guard_from(self.cleaned_data)
            return edits
        if not self.has_guard:  # the page has hidden its fields, whatever was typed into them
            edits.pop("guard", None)
        if self.stays_in_memory:
            edits["delivery"] = self.cleaned_data["to"]
        return edits


class RuleFilesForm(forms.Form):
    uploads = forms.Field(
        widget=SeveralFilesInput,
        label="Rule files",
        error_messages={"required": "Choose at least one file."},
    )
    folder = forms.CharField(
        required=False,
        max_length=300,
        label="Their folder in the repository",
        help_text="It sets their scope: packages/api, or .cursor/rules. Empty for the root.",
    )
    adopt = forms.BooleanField(
        required=False,
        label="Adopt: propose each rule as a note",
        help_text="For rules that should move out of the file and into memory.",
    )

    def __init__(self, data: Any, files: Any, *, member: Membership) -> None:
        super().__init__(data, files)
        if not member.is_lead:  # references outrank notes
            self.fields["adopt"].disabled = self.initial["adopt"] = True

    def path_of(self, name: str) -> str:
        """A browser tells only the name."""
        names = self.cleaned_data["folder"].replace("\\", "/").split("/")
        folder = [part for part in names if part not in ("", ".")]
        if not folder and name == "copilot-instructions.md":
            folder = [".github"]
        return "/".join([*folder, name])
