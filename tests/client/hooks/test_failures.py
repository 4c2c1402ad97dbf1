import json

from memory_app.client.agents import AGENTS
from memory_app.client.hooks.calls import Call
from memory_app.client.hooks.failures import failed_output


def test_a_new_agents_call_is_not_read_as_cursors():
    outcome = json.dumps({"exitCode": 1, "stdout": "No such table"})
    payload = {"tool_input": {"command": "pytest"}, "tool_output": outcome}
    assert failed_output(Call(AGENTS["cursor"], payload)) == "No such table"
    assert failed_output(Call(AGENTS["cursor"]._replace(name="new"), payload)) == ""
