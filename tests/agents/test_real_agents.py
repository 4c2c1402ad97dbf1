"""Real agents with their real hooks, the downloaded client, and `serve` with its worker."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from benchmarks.services import Product, wait_for
from tests.agents.drivers import DRIVERS, ClaudeCode
from tests.agents.laptop import Laptop
from tests.agents.mock_model import MockModel, Reply
from tests.client.laptop import git
from tests.loop.story import Team

pytestmark = pytest.mark.agents

# The agents share a server, where one's rule would be a repeat to the next. So each has its own,
# with a word that survives rewording.
RULES = {
    "claude-code": ("cents", "Remember that money is always stored as integer cents."),
    "codex": ("pnpm", "Remember that we always install packages with pnpm."),
    "gemini": ("Lisbon", "Remember that the staging cluster runs in Lisbon."),
    "copilot": ("Weblate", "Remember that translations are always edited in Weblate."),
}
PROPOSALS = {
    "claude-code": "Invoices are numbered per country.",
    "codex": "The sitemap is rebuilt every night.",
    "gemini": "Gift cards have no expiry date.",
    "copilot": "Parcel weights are in grams.",
}
every_agent = pytest.mark.parametrize("driver", DRIVERS, ids=lambda driver: driver.name)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("product"), MEMORY_IDLE_SECONDS="2") as product:
        product.serve()
        team = Team(product)
        publish(team, "Refunds go through the ledger service.", paths=["billing/**"])
        publish(team, "Thumbnails are cached in Varnish.", paths=["media/**"])
        yield team
        assert "Traceback" not in product.output()


@pytest.fixture
def laptop(driver, team, tmp_path):
    with MockModel() as model:
        laptop = Laptop(tmp_path, driver, model)
        laptop.connect(team)
        yield laptop
        print(laptop.problems())  # pytest shows it if the test failed


def publish(team, statement, **fields):
    return approve(team, json.loads(team.api("candidates", {"statement": statement, **fields})))


def approve(team, card):
    team.approve(card)
    approved = json.loads(team.api("candidates?status=approved"))["items"]
    return next(each["note"] for each in approved if each["id"] == card["id"])


def lessons(team):
    """Every candidate but handoffs, with its quotes, once all that has arrived is distilled."""
    waiting = "capture_session WHERE distilled_count < event_count"
    wait_for(lambda: count(team, waiting) == 0, "distilling")
    cards = json.loads(team.api("candidates?status=all"))["items"]
    return {card["id"]: card["evidence"] for card in cards if card["kind"] != "handoff"}


def events_with(team, words):
    return count(team, "capture_event WHERE instr(text, ?)", words)


def count(team, rows, *parameters):
    with closing(sqlite3.connect(team.product.home / "memory.sqlite3", timeout=20)) as database:
        return database.execute(f"SELECT COUNT(*) FROM {rows}", parameters).fetchone()[0]


@every_agent
def test_a_stated_rule_is_reviewed_served_and_withdrawn(laptop, team):
    word, rule = RULES[laptop.agent.name]
    laptop.session(rule)
    card = team.candidate_about(word)
    assert card["evidence"][0]["agent"] == laptop.agent.name
    assert "You are connected" in team.page("/p/shop/connect/")

    note = approve(team, card)
    before = lessons(team)
    line = re.search(rf"^- \[{note}\] .*", team.api("memory"), re.MULTILINE)[0]
    assert laptop.session("What does this repository do?").count(line) == 1
    question, echo = f"Who wrote it, {laptop.agent.name}?", Reply(f"My memory says:\n{line}")
    assert laptop.session(question, echo, resume=True).count(line) == 1
    assert events_with(team, question) == 1
    assert events_with(team, word) == 1  # the person's own words, and no copy of ours
    assert lessons(team) == before

    team.submit(f"/p/shop/notes/{note}/", "archive/")
    sent = laptop.session("What does this repository do?")
    assert "# Team memory: shop" in sent
    assert note not in sent
    assert card["statement"] not in sent


@every_agent
def test_mcp_tools_and_the_first_touch_of_a_file_reach_the_model(laptop, team):
    agent, repository = laptop.agent, laptop.repository
    (repository / "billing").mkdir()
    (repository / "billing/refunds.py").write_text("pass\n")
    (repository / "README.md").write_text("A shop.\n")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Start")
    (repository / "README.md").write_text("Changed.\n")  # so notes for other paths are held back

    sent = laptop.session(
        "Have a look around.",
        agent.read_file(repository / "billing/refunds.py"),
        agent.call_mcp("memory_search", query="thumbnails"),
        agent.call_mcp("memory_propose", statement=PROPOSALS[agent.name], kind="fact"),
    )
    for words in ("ledger service", "cached in Varnish"):
        assert words not in laptop.turns()[0]
        assert words in sent
        assert events_with(team, words) == 0
    assert f"Proposed as {team.candidate_about(PROPOSALS[agent.name])['id']}" in sent
    assert "its hooks have run" in laptop.memory("doctor")


@every_agent
def test_an_agents_proposal_reaches_the_queue_once_with_its_quote_found(laptop, team):
    name = laptop.agent.name
    said, statement = f"Never rename the {name} fixtures", f"Fixtures for {name} keep their names."
    before = lessons(team)
    sent = laptop.session(
        f"{said}, other teams import those files.",
        laptop.agent.call_mcp("memory_propose", statement=statement, kind="invariant", quote=said),
    )
    assert "Call memory_propose" in laptop.turns()[0]
    assert "Proposed as" in sent
    [card] = lessons(team).keys() - before.keys()
    [evidence] = lessons(team)[card]
    assert (card, evidence["quote"]) == (team.candidate_about(statement)["id"], said)
    assert evidence["agent"] == name  # that of the session, where an unfound quote says "mcp"


@pytest.mark.parametrize("driver", [ClaudeCode], ids=["claude-code"])
def test_memory_comes_back_after_compaction(laptop):
    laptop.session("Count the ostriches.")
    laptop.session("/compact", resume=True)
    sent = laptop.session("Go on.", resume=True)
    assert "ostriches" not in sent
    assert sent.count("cached in Varnish") == 1
