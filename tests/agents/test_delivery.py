"""Real agents with a memory beyond its budget, so that notes have to arrive in mid-session."""

from dataclasses import replace

import pytest

from benchmarks.services import Product, wait_for
from tests.agents.drivers import ClaudeCode, Codex
from tests.agents.mock_model import Reply
from tests.agents.test_real_agents import every_agent, laptop, publish  # noqa: F401
from tests.loop.story import Team

pytestmark = pytest.mark.agents

REFUNDS = "Partial refunds are booked through the ledger service."
SLOTS = "Restart pgbouncer when Postgres says that remaining connection slots are reserved."
THUMBNAILS = "Product thumbnails are purged from Varnish after each upload."


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("product")) as product:
        product.serve()
        team = Team(product)
        for number in range(8):
            publish(team, f"Widget{number} belongs to gadget{number}.", reason="So it is. " * 45)
        publish(team, REFUNDS)
        publish(team, SLOTS, kind="incident")
        publish(team, THUMBNAILS)
        product.sql("UPDATE teams_project SET budget = 900")
        yield team
        assert "Traceback" not in product.output()


@every_agent
def test_notes_arrive_on_a_later_prompt_and_after_a_failed_command(laptop):  # noqa: F811
    laptop.agent.may_run_commands = True
    (laptop.repository / "check.sh").write_text(
        "echo 'FATAL: remaining connection slots are reserved' >&2; exit 3"
    )
    greeted = laptop.session("Good morning.")
    assert "More notes arrive" in greeted
    assert "[n-" not in greeted

    task = "Let support staff book partial refunds."
    sent = laptop.session(task, laptop.agent.run_command("sh check.sh"), resume=True)
    assert (REFUNDS in laptop.turns()[0], SLOTS in laptop.turns()[0]) == (True, False)
    assert (sent.count(REFUNDS), sent.count(SLOTS), sent.count(THUMBNAILS)) == (1, 1, 0)


@every_agent
def test_a_note_that_the_agent_searched_for_is_not_sent_after_a_failed_command(laptop):  # noqa: F811
    agent = laptop.agent
    agent.may_run_commands = True
    (laptop.repository / "check.sh").write_text(
        "echo 'FATAL: remaining connection slots are reserved' >&2; exit 3"
    )
    search = agent.call_mcp("memory_search", query="pgbouncer")
    assert (
        laptop.session("Good morning.", search, agent.run_command("sh check.sh")).count(SLOTS) == 1
    )


@pytest.mark.parametrize("driver", [Codex], ids=["codex"])
def test_a_fork_is_not_sent_the_notes_in_its_history(laptop):  # noqa: F811
    task = "Let support staff book partial refunds."
    laptop.session(task)
    laptop.run(*laptop.agent.command(task, resume=False), "fork")
    assert (laptop.turns()[-1].count(task), laptop.turns()[-1].count(REFUNDS)) == (2, 1)


@every_agent
def test_a_sub_agent_gets_a_start_and_the_note_for_its_task(laptop, team):  # noqa: F811
    prompt, task = "Ask a helper, please.", "Find why product thumbnails are stale after an upload."
    laptop.agent.may_run_commands = True
    replies = [laptop.agent.delegate(task)]

    def own_turns():
        return [turn for turn in laptop.turns() if task in turn and prompt not in turn]

    def respond(request):
        if prompt not in request.text or not request.body.get("tools"):
            return Reply()
        if not replies:  # Codex does not wait for its sub-agent
            wait_for(own_turns, "the sub-agent's first request")
        return replies.pop() if replies else Reply()

    laptop.model.respond = respond
    laptop.session(prompt)
    first = own_turns()[0]
    assert (first.count("More notes arrive"), first.count(THUMBNAILS)) == (1, 1)
    assert REFUNDS not in first
    assert team.product.count(
        f"recall_receipt WHERE agent = '{laptop.agent.name}' AND sub_agent > ''"
    )


@pytest.mark.parametrize("driver", [ClaudeCode], ids=["claude-code"])
def test_sub_agents_that_start_together_each_get_the_note_for_their_own_task(laptop):  # noqa: F811
    prompt, readme = "Ask two helpers, please.", laptop.repository / "README.md"
    tasks = {
        "Find why product thumbnails are stale after an upload.": THUMBNAILS,
        "Let support staff book partial refunds.": REFUNDS,
    }
    readme.write_text("A shop.")
    first, second = map(laptop.agent.delegate, tasks)
    replies = {prompt: replace(first, beside=(second,))}
    replies |= dict.fromkeys(tasks, laptop.agent.read_file(readme))

    def respond(request):
        own = next((each for each in (prompt, *tasks) if each in request.text), "")
        return replies.pop(own, Reply()) if request.body.get("tools") else Reply()

    laptop.model.respond = respond
    laptop.session(prompt)
    for task, note in tasks.items():
        *_, last = (turn for turn in laptop.turns() if task in turn and prompt not in turn)
        assert [each for each in tasks.values() if each in last] == [note]
