"""Hooks leave out the notes that a model has read in a search or in a fork's history."""

import json

import pytest

from memory_app.client.agents import AGENTS
from review.actions import notes
from tests.api.test_delivery import TASK, hook, large, served
from tests.client.laptop import write_lines
from tests.recall.helpers import CENTS, PNPM, REDIS, fresh

__all__ = ["hook", "large"]

REWORDED = "Integration tests need Redis running on port 6380."
COMPACTED = {"type": "compacted", "payload": {}}


def answered(agent, tool, text):
    """The payload of the hook that follows a call to one of our tools."""
    blocks = [{"type": "text", "text": text}]
    name, response = {
        "claude-code": (f"mcp__team-memory__{tool}", blocks),
        "codex": (f"mcp__team_memory__{tool}", {"content": blocks}),
        "gemini": (f"mcp_team-memory_{tool}", {"llmContent": [{"text": f"<a>\n{text}\n</a>"}]}),
        "copilot": (f"team-memory-{tool}", {"textResultForLlm": text}),
    }[agent]
    if agent == "copilot":
        return {"toolName": name, "toolResult": response}
    assert name in AGENTS[agent].matchers["touch"].split("|")
    return {"tool_name": name, "tool_response": response}


@pytest.fixture
def search(hook, mcp):
    def search(**who):
        text = mcp.call("memory_search", query="Redis")
        hook("touch", **answered("claude-code", "memory_search", text), **who)

    return search


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "copilot"])
@pytest.mark.parametrize("tool", ["memory_search", "memory_context", "memory_fetch"])
def test_a_note_that_the_agent_looked_up_is_not_sent(hook, mcp, large, agent, tool):
    hook("start", agent)
    asked = {
        "memory_search": {"query": "Redis"},
        "memory_context": {"task": TASK},
        "memory_fetch": {"ids": [large.public_id]},
    }
    hook("touch", agent, **answered(agent, tool, mcp.call(tool, **asked[tool])))
    assert hook("prompt", agent, prompt=TASK) == ""
    before = served()
    assert (hook("prompt", agent, prompt=f"{TASK} now"), served()) == ("", before)


def test_it_is_sent_once_it_is_reworded(hook, search, large, lead):
    hook("start")
    search()
    notes.edit(fresh(large), lead, {"statement": REWORDED})
    assert REWORDED in hook("prompt", prompt=TASK)


def test_it_is_sent_if_the_search_cut_it_short(hook, search, large, lead):
    notes.edit(fresh(large), lead, {"reason": "They share its queues. " * 8})
    hook("start")
    search()
    assert REDIS in hook("prompt", prompt=TASK)


def test_it_is_sent_to_another_context_and_after_compaction(hook, search, large):
    hook("start")
    search(agent_id="a1")
    assert REDIS in hook("prompt", prompt=TASK)
    hook("start", session_id="s2")
    search(session_id="s2")
    hook("start", session_id="s2", source="compact")
    assert REDIS in hook("prompt", session_id="s2", prompt=TASK)


def context_in(answer):
    return json.loads(answer)["hookSpecificOutput"]["additionalContext"]


def injected_by_codex(answer):
    content = [{"type": "input_text", "text": context_in(answer)}]
    return {"type": "response_item", "payload": {"role": "developer", "content": content}}


def fork_of(parent, name):
    base = {"thread_id": parent.stem[8:], "end_byte_offset": parent.stat().st_size}
    header = {"type": "session_meta", "payload": {"id": name, "history_base": base}}
    return write_lines(parent.with_stem(f"rollout-{name}"), header)


def test_a_codex_fork_gets_only_what_came_after_the_turn_that_it_began_at(hook, write, tmp_path):
    write(CENTS)
    records = [injected_by_codex(hook("start", "codex"))]
    parent = write_lines(tmp_path / "rollout-s1.jsonl", *records)
    fork = fork_of(fork_of(parent, "s2"), "s3")
    write(PNPM)
    write_lines(parent, *records, injected_by_codex(hook("start", "codex", source="resume")))
    sent = hook("start", "codex", session_id="s3", source="fork", transcript_path=str(fork))
    assert (CENTS in sent, PNPM in sent) == (False, True)


@pytest.mark.parametrize("fault", ["compacted", "deleted", "garbled"])
def test_a_fork_gets_all_that_its_history_may_lack(hook, write, tmp_path, fault):
    write(CENTS)
    later = {"compacted": [COMPACTED], "garbled": [["compacted"]]}.get(fault, [])
    parent = tmp_path / "rollout-s1.jsonl"
    fork = fork_of(write_lines(parent, injected_by_codex(hook("start", "codex")), *later), "s2")
    if fault == "deleted":
        parent.unlink()
    assert CENTS in hook(
        "start", "codex", session_id="s2", source="fork", transcript_path=str(fork)
    )


@pytest.mark.parametrize("compacted", [False, True])
def test_a_claude_code_fork_is_spared_its_history_once_that_is_written(
    hook, large, tmp_path, compacted
):
    hook("start")
    content = [context_in(hook("prompt", prompt=TASK))]
    fork = {"session_id": "s2", "transcript_path": str(tmp_path / "s2.jsonl")}
    hook("start", source="fork", **fork)
    hook("prompt", prompt="hi", **fork)
    write_lines(
        tmp_path / "s2.jsonl",
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": content},
        },
        *[{"type": "system", "subtype": "compact_boundary"}] * compacted,
    )
    assert (REDIS in hook("prompt", prompt=TASK, **fork)) == compacted
