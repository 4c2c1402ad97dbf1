"""What is on the screen is what is published, and nothing typed is lost."""

import pytest

from memory_app.notes.models import Candidate
from review.actions import candidates, notes
from review.desk import discussion
from tests.actions.helpers import fresh, live
from tests.support.pages import form_on, send

TUESDAYS, THURSDAYS = "Deploys run on Tuesdays.", "Deploys run on Thursdays."
REDIS = "Tests need Redis running."
EDITED = "Deploys run on Tuesdays before noon."
BULK = "/p/shop/queue/bulk/"


@pytest.fixture
def opened(signed_in, lead):
    client = signed_in(lead)
    return lambda card, **query: client.get(card.get_absolute_url(), query)


def editor_of(page):
    assert "data-editor open" in page.text
    return form_on(page, "approve/")[1]


@pytest.mark.parametrize("verb", ["approve", "supersede"])
def test_a_reworded_card_shows_the_difference_and_then_goes_out_reworded(
    verb, project, developer, opened, propose, write
):
    note, card = write(REDIS), propose(TUESDAYS)
    page = opened(card, note=str(note))
    discussion.reword(card, developer, THURSDAYS, "")

    refused = send(page, f"{verb}/")
    assert (refused.status_code, live(project)) == (409, [REDIS])
    assert "<del>Tuesdays</del> <ins>Thursdays</ins>" in refused.text

    send(refused, f"{verb}/")
    assert fresh(card).note.revision.statement == THURSDAYS


@pytest.mark.parametrize("verb", ["approve", "merge", "supersede"])
def test_each_decision_publishes_the_edit_and_quotes_it(verb, opened, propose, write):
    note, card = write(REDIS), propose(TUESDAYS)
    page = send(opened(card, note=str(note)), f"{verb}/", statement=EDITED, paths="deploy/**")
    revision = fresh(card).note.revision
    assert (revision.statement, revision.paths) == (EDITED, ["deploy/**"])
    assert f"Memory now says “{EDITED}”" in page.text


@pytest.mark.parametrize(("ticked", "said"), [(None, REDIS), ("on", TUESDAYS)])
def test_a_merge_takes_the_cards_words_only_if_asked(ticked, said, project, opened, propose, write):
    page = opened(propose(TUESDAYS), note=str(write(REDIS)))
    send(page, "merge/", take_wording=ticked)
    assert live(project) == [said]


def test_routing_goes_on_with_the_edit(project, opened, propose):
    page = send(opened(propose(TUESDAYS)), "start-routing/", statement=EDITED, paths="deploy/**")
    send(page, "route/", to="rule")
    revision = project.notes.get().revision
    assert (revision.statement, revision.paths, revision.is_rule) == (EDITED, ["deploy/**"], True)


def test_routing_does_not_skip_wording(project, opened, propose):
    card = propose("Never do it that way.")
    Candidate.objects.update(needs_wording=True)
    refused = send(send(opened(card), "start-routing/"), "route/", to="rule")
    assert ("Reword it first" in refused.text, live(project)) == (True, [])
    send(refused, "route/", statement=TUESDAYS)
    assert live(project) == [TUESDAYS]


@pytest.mark.parametrize(
    ("verb", "typed"),
    [
        ("comment", {"text": "Is that so?"}),
        ("comment", {}),  # refused
        ("ask", {"question": "Is that so?"}),
        ("snooze", {}),
        ("find", {}),
        ("approve", {"paths": "../outside"}),  # refused
    ],
)
def test_an_edit_outlasts_whatever_does_not_settle_the_card(verb, typed, opened, propose, write):
    card = propose(TUESDAYS)
    send(opened(card), f"{verb}/", statement=EDITED, **typed)
    assert editor_of(opened(card))["statement"] == EDITED


@pytest.mark.parametrize(("verb", "typed"), [("approve", {}), ("reject", {"rejection": "No."})])
def test_undo_brings_the_card_back_with_its_edit(verb, typed, project, opened, propose):
    page = send(opened(propose(TUESDAYS)), f"{verb}/", statement=EDITED, **typed)
    assert editor_of(send(page, "undo/"))["statement"] == EDITED
    assert live(project) == []


def test_an_edit_is_ones_own_and_can_be_discarded(signed_in, join, opened, propose):
    card = propose(TUESDAYS)
    page = send(opened(card), "comment/", statement=EDITED, text="Hm.")
    assert EDITED not in signed_in(join("other", "lead")).get(card.get_absolute_url()).text
    assert EDITED not in send(page, "discard/").text


def test_a_kept_edit_holds_no_secret(opened, propose):
    card, secret = propose(TUESDAYS), "ghp_" + "a1B2c3D4e5F6" * 3
    send(opened(card), "snooze/", statement=f"Deploy with {secret}.")
    assert card.unpublished_edits.get().texts["statement"].startswith("Deploy with [REDACTED")


@pytest.mark.parametrize(
    ("typed", "reason"), [("4", "Already covered"), ("4 notes say so", "4 notes say so")]
)
def test_a_rejection_takes_a_number_or_words_but_not_the_why(typed, reason, opened, propose):
    card = propose(TUESDAYS, reason="The freeze.")
    assert send(opened(card), "reject/").status_code == 409
    send(opened(card), "reject/", rejection=typed)
    assert fresh(card).status_reason == reason


def test_an_older_update_card_changes_only_what_it_proposed(lead, opened, propose, write):
    note, newer = write(REDIS, paths=["tests/**"]), "Tests need Redis 7 running on port 6380."
    card = propose(REDIS, reason="The cache is real.", operation="update", target=note.revision)
    notes.edit(note, lead, {"statement": newer, "paths": ["tests/cache/**"]})

    page = opened(card)
    assert f'id="statement">{newer}' in page.text
    send(page, "approve/")

    now = fresh(note).revision
    assert (now.statement, now.paths, now.reason) == (newer, ["tests/cache/**"], card.reason)


def test_an_update_card_marks_a_change_of_scope(opened, propose, write):
    card = propose(REDIS, paths=["ci/**"], operation="update", target=write(REDIS).revision)
    assert "<del>whole project</del> <ins>ci/**</ins>" in opened(card).text


def test_snoozing_keeps_the_cards_explanation(lead, propose):
    card = propose(TUESDAYS)
    Candidate.objects.update(status_reason="It was rejected before: Not true in the EU shop")
    candidates.snooze(card, lead)
    assert "EU shop" in fresh(card).status_reason


def test_an_answered_card_is_marked_and_comes_first(signed_in, lead, developer, opened, propose):
    Candidate.objects.filter(pk=propose(REDIS).pk).update(rank=5)
    card = propose(TUESDAYS)
    send(opened(card), "ask/", question="Which week?")
    send(signed_in(developer).get(card.get_absolute_url()), "comment/", text="Every week.")

    page = signed_in(lead).get("/p/shop/queue/")
    assert (page.context["candidate"], ">Answered<" in page.text) == (card, True)


def tick(client, *cards):
    ticked = [f"{card.public_id}:{fresh(card).version}" for card in cards]
    return client.post(BULK, {"card": ticked, "verb": "approve"}, follow=True)


def test_bulk_leaves_repeats_for_a_merge(project, signed_in, lead, propose, write):
    write(REDIS)
    repeats = ["Redis must be running for the tests.", "Tests need a Redis server to be running."]
    cards = [propose(text) for text in (*repeats, TUESDAYS, TUESDAYS.lower())]
    assert tick(signed_in(lead), *cards).text.count("Memory may say this already") == 3
    assert sorted(live(project)) == [TUESDAYS, REDIS]


def test_bulk_leaves_sleeping_cards_out(project, signed_in, lead, opened, propose):
    snoozed, asked, client = propose(TUESDAYS), propose(REDIS), signed_in(lead)
    send(opened(snoozed), "snooze/")
    send(opened(asked), "ask/", question="Always?")
    assert client.get(BULK).context["areas"] == []
    assert (tick(client, snoozed, asked).text.count("It is snoozed"), live(project)) == (2, [])


def test_a_decided_card_says_what_became_of_it(opened, propose):
    card = propose(TUESDAYS)
    send(opened(card), "approve/")
    assert "lead approved this" in opened(card).text
