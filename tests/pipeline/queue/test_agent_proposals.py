import pytest

from memory_app.capture.sources import Source, SourcePost, store_sources
from memory_app.notes.models import Candidate, Evidence
from memory_app.pipeline import tasks
from memory_app.pipeline.queue.agent_proposals import MOST_PROPOSALS
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.pipeline.sessions.erasure import delete_session
from memory_app.transcripts.events import Event
from review.actions.candidates import approve
from tests.api.calls import Mcp

SAID = "Never edit the lock file by hand"
TURN = f"{SAID}, it’s generated."
STATEMENT = "Regenerate `uv.lock` with `uv lock`."


@pytest.fixture
def agent(with_token, developer):
    def agent(statement=STATEMENT, session="one", **arguments):
        client = with_token(developer)
        client.defaults["HTTP_X_MEMORY_SESSION"] = session
        arguments |= {"statement": statement, "kind": "invariant"}
        result = Mcp(client).result("tools/call", name="memory_propose", arguments=arguments)
        return result["content"][0]["text"]

    return agent


def cards():
    return Candidate.objects.filter(status="pending").exclude(kind="handoff")


@pytest.mark.parametrize("order", ["proposal", "upload", "reading"])
def test_one_card_with_the_persons_words_whatever_comes_first(agent, upload, order):
    if order == "proposal":
        agent(quote=SAID.lower())
    session = upload(Event("0", "assistant", "I changed uv.lock."), TURN)
    if order == "reading":
        distill_due()
    if order != "proposal":
        agent(quote=SAID.lower())
        tasks.find_quotes(session.project_id, session.user_id)
    distill_due()
    card = cards().get()
    evidence = card.evidence.get()
    assert (card.statement, evidence.quote, evidence.role) == (STATEMENT, SAID, "human")
    assert (evidence.session, evidence.agent, evidence.is_agents_word) == (session, "codex", False)
    assert evidence.excerpt[0]["text"] == "I changed uv.lock."


def test_an_upload_wakes_the_search(transactional_db, agent, upload, woken):
    agent(quote=SAID)
    woken()
    session = upload(TURN, ended=False)
    assert (
        "memory_app.pipeline.tasks.find_quotes",
        (session.project_id, session.user_id),
    ) in woken()


def test_a_proposal_approved_before_the_upload_gets_no_second_card(agent, upload, lead):
    agent(quote=SAID)
    note = approve(cards().get(), lead).note
    upload(TURN)
    distill_due()
    assert not cards().exists()
    assert note.evidence.get().role == "human"


def test_another_rule_in_the_same_turn_still_gets_its_card(agent, upload):
    agent(quote=SAID)
    upload(f"{TURN} Always squash commits.")
    distill_due()
    assert {card.statement for card in cards()} == {STATEMENT, "Always squash commits."}


@pytest.mark.parametrize(
    ("role", "who", "quote"), [("assistant", 0, SAID), ("human", 1, SAID), ("human", 0, "by")]
)
def test_what_this_developer_did_not_say_stays_the_agents_word(
    agent, upload, developer, lead, signed_in, role, who, quote
):
    agent(quote=quote)
    upload(Event("1", role, TURN), by=[developer, lead][who])
    distill_due()
    card = cards().get(statement=STATEMENT)
    assert card.evidence.get().is_agents_word
    assert "The agent’s own word" in signed_in(lead).get(card.get_absolute_url()).text


def test_a_review_comment_that_the_developer_uploaded_is_not_their_word(agent, project, developer):
    agent(quote=SAID)
    thread = Source(
        "a" * 16, "Request 1", "", [], [SourcePost("b" * 16, "ana", TURN, None, "")], []
    )
    store_sources(project.memberships.get(user=developer), "reviews", [thread])
    tasks.find_quotes(project.pk, developer.pk)
    assert cards().get().evidence.get().is_agents_word


@pytest.mark.parametrize("is_read", [True, False])
def test_deleting_the_session_erases_what_its_agent_proposed(agent, upload, is_read):
    agent(quote=SAID)
    session = upload(TURN)
    if is_read:
        distill_due()
    delete_session(session)
    assert not Candidate.objects.filter(statement=STATEMENT).exists()
    assert not Evidence.objects.exists()


def test_a_rewind_takes_back_what_the_agent_proposed_in_that_turn(agent, upload):
    agent(quote=SAID)
    upload(Event("1", "human", TURN), id="one", ended=False)
    upload(id="one", rewound=["1"], ended=False)
    assert not cards().exists()


def test_each_session_may_propose_only_so_much(agent):
    for number in range(MOST_PROPOSALS):
        assert "Proposed as" in agent(f"Service {number} is written in Go.")
    assert "Not queued" in agent()
    assert "Proposed as" in agent(session="two")


@pytest.mark.parametrize(
    ("headers", "is_invited"),
    [
        ({"User-Agent": "team-memory-client"}, False),
        ({"User-Agent": "team-memory-client", "X-Memory-Session": "one"}, True),
        ({}, True),
    ],
)
def test_a_client_that_cannot_hold_back_a_private_session_is_not_invited(
    with_token, developer, headers, is_invited
):
    tools = Mcp(with_token(developer), **headers).result("tools/list")["tools"]
    [described] = [tool["description"] for tool in tools if tool["name"] == "memory_propose"]
    assert ("without being asked" in described) == is_invited
