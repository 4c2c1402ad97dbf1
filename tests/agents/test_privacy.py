"""Private sessions of the real agents."""

import pytest

from tests.agents.drivers import ClaudeCode
from tests.agents.test_real_agents import events_with, every_agent, laptop, team

__all__ = ["laptop", "team"]
pytestmark = pytest.mark.agents


@every_agent
def test_a_private_session_gets_memory_and_sends_nothing(laptop, team):
    propose = laptop.agent.call_mcp("memory_propose", statement="Salaries are due.", kind="fact")
    sent = laptop.session("<private-session> Look at the salaries.", propose)
    assert "# Team memory: shop" in sent
    assert "A private session is at work" in sent
    assert events_with(team, "alaries") == 0
    assert "alaries" not in team.api("candidates?status=all")
    assert "is private" in laptop.memory("private", "--status")


@pytest.mark.parametrize("driver", [ClaudeCode], ids=["claude-code"])
def test_a_fork_of_a_private_session_is_private(laptop, team):
    laptop.session("Look at the bonuses.")
    assert events_with(team, "bonuses") == 1
    assert "The server erased" in laptop.memory("private")
    laptop.run(*laptop.agent.command("And the raises.", resume=True), "--fork-session")
    assert "is private" in laptop.memory("private", "--status")
    laptop.memory("backfill", "--yes")
    assert (events_with(team, "bonuses"), events_with(team, "raises")) == (0, 0)
