"""The fields come from the model, so that a new one is tested without being named here."""

import pytest
from django.core.exceptions import ValidationError

from memory_app.common.guards import GUARD_LISTS
from memory_app.notes.content import edit_content
from memory_app.notes.models import Candidate, Content
from memory_app.notes.models.content import HANDOFF_PARTS

KEY = "a1b2c3d4e5f6" * 3  # lower case, so that it would survive in a topic's slug
LEAK = "https://example.com/?key=" + "ghp" + "_" + KEY  # a link, which every text field accepts
PARTS = {"guard": GUARD_LISTS, "handoff": HANDOFF_PARTS}
FREE = [field for field in Content.editable_fields() if not field.choices]
TEXTS = [field for field in FREE if field.get_internal_type() in ("CharField", "TextField")]
LISTS = [field.name for field in FREE if field.get_internal_type() == "JSONField"]


def edited(**edits):
    return edit_content(Candidate(statement="Use pnpm.", kind="fact", topic="tools/pnpm"), edits)


@pytest.mark.parametrize("name", [field.name for field in TEXTS])
def test_every_text_is_redacted(name):
    stored = getattr(edited(**{name: LEAK}), name)
    assert "example" in stored
    assert KEY not in stored


@pytest.mark.parametrize("name", LISTS)
def test_every_list_is_redacted(name):
    items = [f"example/ghp_{KEY}"]
    for value in [{part: items} for part in PARTS.get(name, ())] or [items]:
        stored = str(getattr(edited(**{name: value}), name))
        assert "example" in stored
        assert KEY not in stored


def test_every_text_that_is_too_long_is_named():
    with pytest.raises(ValidationError) as refusal:
        edited(**{field.name: "x" * (field.max_length + 1) for field in TEXTS})
    assert refusal.value.message_dict == {
        field.name: [f"Keep it within {field.max_length:,} characters."] for field in TEXTS
    }
