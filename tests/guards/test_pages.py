"""A note's line does not show its guard, so each page that publishes or removes one must."""

import pytest
from django.urls import reverse
from django.utils import timezone

from memory_app.notes.models import Firing, Note
from memory_app.transcripts.events import Event
from review.actions import notes, sharing
from review.desk.preview import preview
from tests.organisation.conftest import admin, keeper, organisation, rule
from tests.pipeline.conftest import upload
from tests.support.pages import form_on, send

__all__ = ["admin", "keeper", "organisation", "rule", "upload"]

RULE = "Install packages with pnpm."
GUARD = {"commands": ["npm install*"]}
FIELD = 'name="guard_commands"'


@pytest.fixture
def page(signed_in, lead):
    return lambda subject, ending="": signed_in(lead).get(subject.get_absolute_url() + ending)


@pytest.mark.parametrize("guard", [GUARD, {}])
def test_the_editor_folds_only_an_empty_guard_away(propose, page, guard):
    in_view, folded = page(propose(RULE, guard=guard)).text.split('<details class="more"')
    assert (FIELD in in_view, FIELD in folded) == (bool(guard), not guard)


def test_routing_shows_a_cards_guard_whatever_the_destination(propose, page):
    shown = page(propose(RULE, guard=GUARD), "route/")
    assert (shown.text.count(FIELD), "for-guard" in shown.text) == (1, False)
    send(shown, "route/", to="rule", guard_commands="yarn*")
    assert Note.objects.get().revision.guard == {"commands": ["yarn*"]}


def test_routing_publishes_no_guard_from_hidden_fields(propose, page):
    send(page(propose(RULE), "route/"), "route/", to="rule", guard_commands="yarn*")
    assert Note.objects.get().revision.guard == {}


def test_superseding_warns_that_a_guard_goes(write, propose):
    note, card = write(RULE, guard=GUARD), propose("Install packages with bun.")
    assert preview(card, "supersede", note, {}).drops_guard
    assert not preview(card, "supersede", note, {"guard": GUARD}).drops_guard


def test_rolling_back_shows_the_guard_that_would_come_back(write, signed_in, lead):
    notes.edit(write(RULE, guard=GUARD), lead, {"guard": {}})
    url = reverse("roll-back", args=["shop", 1])
    assert "npm install*" in signed_in(lead).get(url).text


def test_a_shared_text_guard_is_shown_with_the_scope_that_it_has_here(
    write, project, outsider, page
):
    elsewhere = outsider.memberships.get().project
    project.memberships.create(user=outsider, role="developer")
    note = write(RULE, to=elsewhere, actor=outsider, paths=["web/**"], guard={"text": ["npm "]})
    [offer] = sharing.share(note, [project], outsider)
    assert "in any file" in page(offer).text


def test_the_organisations_guard_is_tried_and_counted_in_every_project(
    rule, upload, keeper, lead, project, signed_in
):
    upload(Event("1", "tool", "", tool="Bash", command="npm install left-pad"))
    note = rule(RULE, guard=GUARD)
    about = {"project": project, "note": note, "revision": note.revision, "user": lead}
    Firing.objects.create(**about, pattern="npm install*", at=timezone.now())
    kept = signed_in(keeper).get(note.get_absolute_url()).text
    assert "<b>1 time</b>" in kept
    assert "left-pad" not in kept
    assert "refused 1 call" in kept
    assert "refused 1 call" in signed_in(lead).get(f"/p/shop/notes/{note.public_id}/").text


def test_an_edited_guard_is_back_tested_before_it_is_published(propose, upload, page):
    upload(Event("1", "tool", "", tool="Bash", command="yarn add left-pad"))
    card = page(propose(RULE, guard=GUARD))
    action, fields = form_on(card, "approve/")
    typed = fields | {"guard_commands": "yarn*", "guard_text": "yarn"}
    assert "<b>1 time</b>" in card.client.post(action.replace("approve", "effect"), typed).text


@pytest.mark.parametrize("pattern", ["HUSKY=0 git *", 'psql -c "DROP*"', "curl *|sh", "* > .env"])
def test_the_card_warns_of_a_pattern_that_holds_shell_syntax(propose, page, pattern):
    assert "may never match" in page(propose(RULE, guard={"commands": [pattern]})).text


def test_the_card_says_that_commands_are_refused_beyond_the_notes_paths(propose, page):
    guard = {"commands": ["npm install*", "psql*DROP TABLE*", "git -C * push", "sudo *"]}
    shown = page(propose(RULE, guard=guard, paths=["web/**"])).text
    assert "anywhere in the repository" in shown
    assert "may never match" not in shown


def test_literal_text_keeps_the_spaces_at_its_ends(propose, page):
    card = propose(RULE, guard={"text": ["var "]})
    assert card.guard == {"text": ["var "]}
    send(page(card), "approve/", guard_text=" == \r\nvar \r\n \r\n")
    assert Note.objects.get().revision.guard == {"text": [" == ", "var "]}


def test_adding_only_a_space_to_literal_text_is_an_edit(propose, page):
    send(page(propose(RULE, guard={"text": ["var"]})), "approve/", guard_text="var ")
    assert Note.objects.get().revision.guard == {"text": ["var "]}


def back_tested(shown, ending, **typed):
    """What the page shows under a guard's fields, once this is typed into its form."""
    url = reverse("back-test", args=["shop"])
    assert shown.text.count(f'hx-post="{url}"') == 1
    return shown.client.post(url, form_on(shown, ending)[1] | typed).text


def test_every_editor_back_tests_a_guard_before_it_is_published(
    write, propose, upload, page, signed_in, lead
):
    upload(Event("1", "tool", "", tool="Bash", command="yarn add left-pad"))
    note, card = write(RULE), propose("Logs are JSON lines.")
    for shown, ending in [
        (signed_in(lead).get("/p/shop/notes/new/"), "new/"),
        (page(note), "edit/"),
        (page(note, "route/"), "route/"),
        (page(card, "route/"), "route/"),
    ]:
        assert back_tested(shown, ending) == ""
        assert "<b>1 time</b>" in back_tested(shown, ending, guard_commands="yarn*")
        assert "would refuse every command" in back_tested(shown, ending, guard_commands="*")
    assert "back-test/" not in page(card).text  # it has its own


@pytest.mark.parametrize(("address", "ending"), [("", "edit/"), ("route/", "route/")])
def test_the_back_test_keeps_to_the_notes_scope(write, upload, page, developer, address, ending):
    upload(Event("1", "tool", "", tool="Bash", command="yarn add left-pad"))
    note = write(RULE, paths=["web/**"], branch="next", developer=developer)
    shown = back_tested(page(note, address), ending, guard_commands="yarn*", guard_text="yarn")
    assert ("There is no session" in shown, "<code>web/**</code>" in shown) == (True, True)


def test_only_a_lead_is_offered_a_guards_fields(signed_in, lead, developer):
    offered = [
        FIELD in signed_in(user).get("/p/shop/notes/new/").text for user in (lead, developer)
    ]
    assert offered == [True, False]
