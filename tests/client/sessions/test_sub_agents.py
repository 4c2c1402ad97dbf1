import pytest

from memory_app.client.main import main
from memory_app.client.sessions.privacy import record_private
from tests.client.laptop import say, write_lines

pytestmark = pytest.mark.usefixtures("connected")


def claude_code(home, shop, prompt, name="agent-a1.jsonl"):
    folder = home / ".claude/projects/shop"
    say(folder / "s1.jsonl", prompt)
    common = {"type": "user", "sessionId": "s1", "isSidechain": True, "cwd": str(shop)}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "Salaries"}
    return write_lines(folder / name, {**common, "uuid": "r1", "message": {"content": [result]}})


def claude_code_in_a_subfolder(home, shop, prompt):
    return claude_code(home, shop, prompt, "s1/subagents/agent-a1.jsonl")


def codex(home, shop, prompt):
    def rollout(day, header, event):
        return write_lines(
            home / f".codex/sessions/2026/12/{day}/rollout-9-{header['id']}.jsonl",
            {"type": "session_meta", "payload": {"cwd": str(shop), "session_id": "s1", **header}},
            {"type": "event_msg", "payload": event},
        )

    rollout("01", {"id": "s1"}, {"type": "user_message", "message": prompt})
    header = {"id": "a1", "source": {"subagent": "review"}}
    return rollout("02", header, {"type": "agent_message", "message": "Salaries"})


@pytest.mark.parametrize("agent", [claude_code, claude_code_in_a_subfolder, codex])
@pytest.mark.parametrize("privacy", ["none", "typed", "marked"])
def test_a_sub_agents_work_is_as_private_as_its_parent(home, shop, server, capsys, agent, privacy):
    transcript = agent(home, shop, "<private-session> Look" if privacy == "typed" else "Look")
    if privacy == "marked":
        record_private("codex", "s1", "")
    assert main(["inspect", str(transcript)]) == 0
    assert ("Salaries" in capsys.readouterr().out) == (privacy == "none")
    assert main(["backfill", "--yes"]) == 0
    assert bool(server.asked("sessions")) == (privacy == "none")
