"""Real agents meet a guard: they are told why, and are free again once its note is gone."""

import pytest

from tests.agents.test_real_agents import every_agent, laptop, publish, team

__all__ = ["laptop", "team"]
pytestmark = pytest.mark.agents


@every_agent
def test_a_guard_refuses_a_call_until_its_note_is_archived(laptop, team):
    agent, made = laptop.agent, laptop.repository / f"made-by-{laptop.agent.name}"
    agent.may_run_commands = True
    statement = f"The file {made.name} comes only from the release job."
    note = publish(team, statement, guard={"commands": [f"touch {made.name}*"]})
    call = agent.run_command(f"cd . && touch {made.name}")

    sent = laptop.session("Make the file.", call)
    assert not made.exists()
    assert statement in sent.partition("Team memory guards against running")[2]
    assert "refused 1 call" in team.page(f"/p/shop/notes/{note}/")

    team.submit(f"/p/shop/notes/{note}/", "archive/")
    assert "Team memory guards" not in laptop.session("Make the file.", call)
    assert made.exists()
