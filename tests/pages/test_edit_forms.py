"""A form that was opened before a colleague's change never reverts it."""

import pytest

from memory_app.notes.content import Edits
from memory_app.notes.models import Content
from memory_app.teams.models import OwnersFile
from review.actions import notes
from tests.actions.helpers import fresh
from tests.support.pages import form_on, send

REDIS = "Tests need Redis running."
SETTINGS = "/p/shop/settings/edit/"


@pytest.fixture
def colleague(join):
    return join("colleague", "lead")


def test_the_types_of_edits_cover_the_model():
    editable = {field.name for field in Content.editable_fields()}
    assert Edits.__annotations__.keys() - {"delivery", "pinned", "unverified"} == editable


def test_a_refused_note_edit_shows_the_change_and_keeps_both(signed_in, lead, colleague, write):
    note = write(REDIS, paths=["tests/**"])
    page = signed_in(lead).get(note.get_absolute_url())
    notes.edit(note, colleague, {"paths": ["tests/cache/**"]})

    refused = send(page, "edit/", reason="The cache is real.")
    assert refused.status_code == 409
    assert "<del>tests/**</del> <ins>tests/cache/**</ins>" in refused.text
    send(refused, "edit/")

    revision = fresh(note).revision
    assert (revision.reason, revision.paths) == ("The cache is real.", ["tests/cache/**"])


def test_old_values_from_a_script_are_set_aside(signed_in, lead, colleague, write):
    note = write(REDIS, paths=["tests/**"], reason="Kept.")
    notes.edit(note, colleague, {"paths": ["tests/cache/**"]})

    stale = {"version": note.version, "paths": "tests/**"}
    refused = signed_in(lead).post(f"{note.get_absolute_url()}edit/", stale)

    fields = form_on(refused, "edit/")[1]
    assert (fields["paths"], fields["reason"]) == ("tests/cache/**", "Kept.")
    assert "What you typed" in refused.text


def test_stale_settings_change_only_what_was_typed(project, signed_in, lead, colleague):
    send(signed_in(lead).get(SETTINGS), SETTINGS, leads_read_transcripts="on")
    page = signed_in(lead).get(SETTINGS)
    theirs = {"leads_read_transcripts": None, "retention_days": 7, "remotes": "example.com/a/b"}
    send(signed_in(colleague).get(SETTINGS), SETTINGS, **theirs)

    send(page, SETTINGS, budget=900)

    now = fresh(project)
    assert (now.budget, now.retention_days, now.leads_read_transcripts) == (900, 7, False)
    assert str(now.remotes.get()) == "example.com/a/b"


def test_two_changes_to_one_setting_are_pointed_out(project, signed_in, lead, colleague):
    page = signed_in(lead).get(SETTINGS)
    send(signed_in(colleague).get(SETTINGS), SETTINGS, budget=800)

    refused = send(page, SETTINGS, budget=900)
    assert ("changed it to “800”" in refused.text, fresh(project).budget) == (True, 800)

    send(refused, SETTINGS)
    assert fresh(project).budget == 900


def test_stale_owners_are_not_saved_over_newer_ones(signed_in, lead, colleague):
    url = "/p/shop/settings/owners/"
    page = signed_in(lead).get(url)
    send(signed_in(colleague).get(url), url, text="/web/ @colleague")
    assert send(page, url, text="/api/ @lead").status_code == 422
    assert OwnersFile.objects.get().text == "/web/ @colleague"


@pytest.mark.parametrize(
    ("typed", "paths"),
    [
        ("src/** tests/**", ["src/**", "tests/**"]),
        ('src/*.{ts,tsx}, "My Documents/**"', ["My Documents/**", "src/*.{ts,tsx}"]),
        ('src/** "My Documents/**"', ["My Documents/**", "src/**"]),
        ("src/a.py\r\nsrc/b.py", ["src/a.py", "src/b.py"]),
        ("src/a.py src/b.py", None),
    ],
)
def test_paths_are_split_or_refused(typed, paths, project, signed_in, lead):
    url = "/p/shop/notes/new/"
    page = send(signed_in(lead).get(url), url, statement=REDIS, paths=typed)
    assert [note.revision.paths for note in project.notes.all()] == ([paths] if paths else [])
    assert ("put commas between paths" in page.text) == (paths is None)


def test_how_long_sets_and_clears_the_expiry(signed_in, lead, write):
    note = write(REDIS)
    page = send(signed_in(lead).get(note.get_absolute_url()), "edit/", lasts="7")
    assert (fresh(note).revision.expires_at - note.created_at).days == 7
    send(page, "edit/", lasts="no-end")
    assert fresh(note).revision.expires_at is None
