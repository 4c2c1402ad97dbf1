import pytest

from memory_app.notes.models import Candidate
from review.actions import candidates, notes
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."
RISKY = "It is fine to skip the required CI checks when merging."


@pytest.fixture
def post(signed_in, lead):
    def post(card, verb, user=lead, **data):
        return signed_in(user).post(f"{card.get_absolute_url()}{verb}/", {"version": 1} | data)

    return post


def test_approving_with_edits_leads_to_the_next_card(project, post, propose):
    card, following = propose("use pnpm", reason="Speed."), propose("Tests need Redis.")

    response = post(
        card,
        "approve",
        statement=PNPM,
        paths="web/**, src/*.{ts,tsx}",
        standing="pinned",
        next=following.get_absolute_url(),
    )

    revision = fresh(card).note.revision
    assert response.url == following.get_absolute_url()
    assert (revision.statement, revision.reason, revision.pinned) == (PNPM, "Speed.", True)
    assert revision.paths == ["src/*.{ts,tsx}", "web/**"]


@pytest.mark.parametrize("elsewhere", ["https://example.com/", "//example.com/", "/\\example.com"])
def test_next_never_leaves_the_site(elsewhere, post, propose):
    assert post(propose(PNPM), "approve", next=elsewhere).url == "/p/shop/queue/"


@pytest.mark.parametrize(
    ("role", "status"), [("developer", 403), ("viewer", 403), ("outsider", 404)]
)
def test_others_cannot_approve(role, status, request, project, post, propose):
    assert post(propose(PNPM), "approve", request.getfixturevalue(role)).status_code == status
    assert live(project) == []


def test_neither_a_get_nor_a_leads_token_decides(project, signed_in, with_token, lead, propose):
    url = f"{propose(PNPM).get_absolute_url()}approve/"
    assert signed_in(lead).get(url).status_code == 405
    assert with_token(lead).post(url, {"version": 1}).url.startswith("/accounts/login/")
    assert live(project) == []


def test_the_loser_is_told_who_did_what_and_keeps_their_text(post, join, propose):
    card = propose(PNPM)
    candidates.reject(card, join("second", "lead"), "Wrong")

    response = post(card, "approve", statement="My <careful> wording.")

    assert response.status_code == 409
    assert "second rejected this card" in response.text
    assert "My &lt;careful&gt; wording." in response.text


def test_bad_edits_are_named_beside_their_field_and_kept(post, propose):
    response = post(propose(PNPM), "approve", statement="Kept wording.", paths="../secrets")
    assert response.status_code == 422
    assert "cannot leave the repository" in response.text
    assert "Kept wording." in response.text


def test_high_risk_asks_and_then_publishes_a_rule(post, propose):
    card = propose(PNPM)
    refused = post(card, "approve", statement=RISKY)
    assert (refused.status_code, 'name="risk_reason"' in refused.text) == (409, True)

    post(card, "approve", statement=RISKY, risk="confirm", risk_reason="CI is advisory.")
    assert fresh(card).note.revision.is_rule


def test_merge_and_supersede_check_the_note_that_was_shown(project, lead, post, propose, write):
    note, card = write(PNPM), propose("Never use pnpm to install packages.")
    seen = {"note": note.public_id, f"version_{note}": note.version}
    notes.confirm(note, lead)
    assert post(card, "merge", **seen).status_code == 409
    assert post(card, "supersede", note="n-unknown").status_code == 422

    post(card, "supersede", **seen | {f"version_{note}": fresh(note).version})

    assert live(project) == [card.statement]


def test_a_merge_changes_the_wording_only_if_asked(project, post, propose, write):
    note = write(PNPM, reason="Speed.")
    post(propose("Install with pnpm."), "merge", note=note.public_id, statement="", reason="")
    assert (live(project), fresh(note).revision.reason) == ([PNPM], "Speed.")
    post(propose("Install with pnpm 10."), "merge", note=note.public_id, statement="Use pnpm 10.")
    assert live(project) == ["Use pnpm 10."]


def test_rejecting_takes_a_reason(post, propose):
    card = propose(PNPM)
    assert post(card, "reject").status_code == 409
    post(card, "reject", quick="Wrong", reason="we use npm")
    assert fresh(card).status_reason == "Wrong: we use npm"


def test_a_question_snoozes_the_card_until_its_author_answers(signed_in, post, developer, propose):
    card = propose(PNPM)
    post(card, "ask", text="Everywhere?")
    assert fresh(card).snoozed_until
    assert "A question for you" in signed_in(developer).get("/p/shop/mine/").text

    post(card, "comment", developer, text="Yes.", version=2)

    assert fresh(card).snoozed_until is None


def test_an_author_rewords_vouches_and_withdraws(post, developer, join, propose):
    card, other = propose("use that"), join("other")
    assert post(card, "reword", other, statement="Mine now.").status_code == 403
    post(card, "reword", developer, statement=PNPM)
    rank = fresh(card).rank
    assert post(card, "approve").status_code == 409  # the lead saw the old wording

    post(card, "vouch", other, version=2)
    assert fresh(card).rank > rank
    post(card, "withdraw", developer, version=2)
    assert (fresh(card).statement, fresh(card).status) == (PNPM, Candidate.Status.WITHDRAWN)


def test_links_are_set_on_the_card(post, propose, write):
    incident, card = write("Sessions were lost in a race.", kind="incident"), propose(PNPM)
    post(card, "approve", caused_by=incident.public_id)
    assert fresh(card).note.links.get().target == incident


def test_the_effect_follows_the_edits_and_changes_nothing(project, post, propose):
    response = post(propose(PNPM), "effect", statement="Use <pnpm> 10.")
    assert "Use &lt;pnpm&gt; 10." in response.text
    assert live(project) == []


def test_the_first_review_groups_cards_by_area(signed_in, lead, propose):
    redis = propose("Tests need Redis.", topic="testing/redis")
    pnpm = propose(PNPM, topic="tooling/pnpm")
    clock = propose("Freeze the clock.", topic="testing/clock")
    areas = signed_in(lead).get("/p/shop/queue/bulk/").context["areas"]
    assert areas == [("testing", [redis, clock]), ("tooling", [pnpm])]


def test_a_comment_shows_on_its_card_as_text(signed_in, lead, developer, post, propose):
    card = propose(PNPM)
    post(card, "comment", developer, text="Only in <web>.")
    assert "Only in &lt;web&gt;." in signed_in(lead).get(card.get_absolute_url()).text


def test_bulk_decides_the_ticked_cards_as_seen(project, signed_in, lead, propose):
    cards = [propose(text) for text in (PNPM, RISKY, "Tests need Redis.", "Logs are JSON.")]
    Candidate.objects.filter(pk=cards[2].pk).update(version=2)
    ticked = [f"{card.public_id}:1" for card in cards[:3]]

    page = signed_in(lead).post(
        "/p/shop/queue/bulk/", {"card": ticked, "verb": "approve"}, follow=True
    )

    assert live(project) == [PNPM]
    assert "only be published as a rule" in page.text


def test_an_unknown_verb_in_bulk_publishes_nothing(project, signed_in, lead, propose):
    form = {"card": f"{propose(PNPM).public_id}:1", "verb": "archive"}
    page = signed_in(lead).post("/p/shop/queue/bulk/", form, follow=True)
    assert live(project) == []
    assert "either approve or reject" in page.text


def test_the_form_for_an_update_carries_the_version_of_its_note(signed_in, lead, propose, write):
    note = write(PNPM)
    card = propose("Use pnpm 10.", operation="update", target=note.revision)
    form = signed_in(lead).get(card.get_absolute_url()).text.partition("approve/")[2]
    assert f'name="version_{note}" value="{note.version}"' in form.partition("</form>")[0]
