from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory_app.notes.models import Candidate, Evidence
from memory_app.teams.models import Project
from review.actions import candidates, notes

QUEUE = "/p/shop/queue/"
PNPM = "Use pnpm to install packages."


def listed(response):
    return response.context["card_list"].cards


@pytest.fixture
def many(propose):
    return lambda count: [propose(f"Service {n} listens on port {9000 + n}.") for n in range(count)]


@pytest.fixture
def quoted(propose, developer):
    candidate = propose(PNPM)
    Evidence.objects.create(
        candidate=candidate,
        key="k",
        quote="use <pnpm>",
        excerpt=[
            {"role": "assistant", "text": "I will run npm install."},
            {"role": "human", "text": "no, use <pnpm> here"},
        ],
        speaker=developer,
        role="human",
        agent="codex",
        at=timezone.now() - timedelta(hours=2),
    )
    return candidate


def test_the_card_shows_the_quote_among_its_turns_as_text(signed_in, lead, quoted, write):
    write("Install packages with pnpm, from the root.")
    page = signed_in(lead).get(QUEUE).text
    assert "no, <mark>use &lt;pnpm&gt;</mark> here" in page
    assert "I will run npm install." in page
    assert "2\xa0hours ago" in page
    assert "Install packages with pnpm, from the root." in page


def test_long_turns_around_the_quote_are_folded_but_never_its_own(signed_in, lead, quoted):
    filler = "More words. " * 30
    turns = [("assistant", f"Start. {filler}Shall I use <npm>?"), ("human", f"{filler}use <pnpm>")]
    quoted.evidence.update(excerpt=[{"role": role, "text": text} for role, text in turns])
    page = signed_in(lead).get(QUEUE).text
    assert "Shall I use &lt;npm&gt;?</span></summary>Start." in page
    assert f"</span>{filler}<mark>" in page


def test_other_members_see_the_quote_but_not_the_turns_or_the_buttons(signed_in, viewer, quoted):
    page = signed_in(viewer).get(quoted.get_absolute_url()).text
    assert "use &lt;pnpm&gt;" in page
    assert "npm install" not in page
    assert "approve/" not in page


def test_outsiders_get_404_and_strangers_the_sign_in_page(signed_in, client, outsider, quoted):
    assert signed_in(outsider).get(quoted.get_absolute_url()).status_code == 404
    assert (
        signed_in(outsider).get(f"/p/elsewhere/candidates/{quoted.public_id}/").status_code == 404
    )
    assert client.get(QUEUE).url.startswith("/accounts/login/")


def test_the_days_list_is_twenty_and_can_be_finished(signed_in, lead, many):
    cards, client = many(23), signed_in(lead)
    assert listed(client.get(QUEUE)) == cards[:20]
    assert listed(client.get(QUEUE, {"tab": "backlog"})) == cards[20:]

    for card in cards[:20]:
        candidates.reject(card, lead, "No")

    assert "Done for today" in client.get(QUEUE).text
    assert listed(client.get(QUEUE, {"tab": "backlog"})) == cards[20:]


def test_a_suspension_shows_even_when_the_day_is_done(signed_in, lead, developer, many, write):
    for card in many(21)[:20]:
        candidates.reject(card, lead, "No")
    card = notes.suspend(write(PNPM), developer, "We use npm.").candidate
    assert listed(signed_in(lead).get(QUEUE)) == [card]


def test_a_snoozed_card_returns_the_next_day(signed_in, lead, propose, time_machine):
    card, client = propose(PNPM), signed_in(lead)
    candidates.snooze(card, lead)
    assert listed(client.get(QUEUE)) == []
    assert listed(client.get(QUEUE, {"tab": "snoozed"})) == [card]
    time_machine.move_to(timezone.now() + timedelta(hours=25))
    assert listed(client.get(QUEUE)) == [card]


def test_the_inbox_spans_led_projects_and_owned_paths(signed_in, lead, join, propose):
    led, joined = Project.objects.create(slug="led"), Project.objects.create(slug="joined")
    join("lead", "lead", led)
    join("lead", "developer", joined)
    mine = [propose(PNPM), propose(PNPM, to=led), propose(PNPM, to=joined)]
    mine[2].owners.add(lead)
    propose("Tests need Redis.", to=joined)
    propose("Finish refunds.", kind="handoff")

    assert listed(signed_in(lead).get("/inbox/")) == mine


def test_filters_narrow_the_list_and_nonsense_is_ignored(signed_in, lead, propose):
    client, redis = signed_in(lead), propose("Tests need Redis.", kind="environment")
    propose(PNPM)
    assert listed(client.get(QUEUE, {"kind": "environment"})) == [redis]
    assert listed(client.get(QUEUE, {"q": "REDIS"})) == [redis]
    assert len(listed(client.get(QUEUE, {"kind": "?", "page": "x", "q": "\0", "tab": "?"}))) == 2


@pytest.mark.parametrize(
    ("statement", "panel"),
    [
        ("Never use pnpm to install packages.", "supersede"),
        ("use pnpm to install packages", "merge"),
    ],
)
def test_the_likely_decision_is_prefilled(statement, panel, signed_in, lead, propose, write):
    note = write(PNPM)
    card = signed_in(lead).get(propose(statement).get_absolute_url()).context["card"]
    assert (card.open_panel, card.choices[0].note) == (panel, note)


def test_htmx_gets_only_the_desk(signed_in, lead, quoted):
    response = signed_in(lead).get(QUEUE, headers={"HX-Request": "true"})
    assert response.text.lstrip().startswith('<div id="desk"')
    assert "HX-Request" in response["Vary"]


def test_htmx_gets_the_next_card_with_the_decision_but_not_its_words(signed_in, lead, many):
    first, second = many(2)
    sent = {"version": 1, "rejection": "Not so.", "next": second.get_absolute_url()}
    response = signed_in(lead).post(
        f"{first.get_absolute_url()}reject/", sent, headers={"HX-Request": "true"}
    )
    assert (response.context["candidate"], response["HX-Push-Url"]) == (second, sent["next"])
    assert listed(response) == [second]
    assert "Not so." not in response.text


@pytest.mark.parametrize("url", [QUEUE, "/inbox/", "/p/shop/queue/bulk/", "/p/shop/log/"])
def test_query_counts_do_not_grow_with_the_queue(url, signed_in, lead, quoted, many, propose):
    client = signed_in(lead)

    def queries():
        client.get(url)  # caches catch up
        with CaptureQueriesContext(connection) as captured:
            assert client.get(url).status_code == 200
        return len(captured)

    candidates.approve(many(3)[0], lead)
    few = queries()
    for card in many(40)[:5]:
        Candidate.objects.filter(pk=card.pk).update(statement=f"Queue {card.pk} is durable.")
        candidates.reject(card, lead, "No")
    candidates.approve(propose("Logs are JSON lines."), lead)
    assert queries() == few


@pytest.mark.parametrize(("hours", "warned"), [(2, False), (48, True)])
def test_an_old_workaround_is_questioned(hours, warned, signed_in, lead, quoted):
    Candidate.objects.update(kind="workaround")
    quoted.evidence.update(at=timezone.now() - timedelta(hours=hours))
    assert ("Is it still so?" in signed_in(lead).get(QUEUE).text) == warned
