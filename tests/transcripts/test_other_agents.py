import json
from hashlib import sha256

import pytest

from memory_app.transcripts.reading import read_path
from tests.transcripts.samples import (
    AIDER,
    AT,
    CURSOR,
    GEMINI_HEADER,
    PROMPT,
    SPECSTORY,
    STORIES,
    VSCODE_LOG,
    VSCODE_REQUEST,
    codex,
    codex_header,
    codex_item,
    copilot,
    encode,
    gemini,
    gemini_call,
    origins,
    read,
    read_all,
    said,
    text,
)

LEGACY = STORIES["codex legacy"]


def test_codex_gives_branch_and_remote_without_credentials():
    session = read(LEGACY)
    assert (session.branch, session.remote) == ("main", "https://example.com/acme/shop.git")


@pytest.mark.parametrize("story", ["codex current", "codex legacy"])
def test_a_codex_sub_agent_has_its_own_id_and_no_human(story):
    header, *rest = STORIES[story]
    own = {"id": "child", "session_id": "s1", "source": {"subagent": {}}}
    session = read([codex("session_meta", **header["payload"] | own), *rest])
    assert (session.id, said(session), said(session, "assistant")) == ("child", [], ["Done"])


@pytest.mark.parametrize("start", [0, 1], ids=["with the parent's header", "without"])
def test_a_codex_fork_that_copies_history_repeats_only_those_origins(start):
    copied = [record | {"timestamp": "2026-12-02T09:00:00Z"} for record in LEGACY[start:]]
    new = codex("event_msg", type="user_message", message=PROMPT)
    fork = read([codex_header(id="s2", forked_from_id="s1"), *copied, new])
    assert fork.id == "s2"
    assert origins(fork)[:-1] == origins(read(LEGACY))
    assert origins(fork)[-1] not in origins(read(LEGACY))


@pytest.mark.parametrize("story", ["codex current", "codex legacy", "codex oldest"])
def test_unrelated_codex_sessions_with_the_same_words_stay_apart(story):
    other = read(encode(STORIES[story]).replace(b'"s1"', b'"s2"'))
    assert not set(origins(other)) & set(origins(read(STORIES[story])))


def test_codex_keeps_a_prompt_that_was_really_repeated():
    prompts = [codex("event_msg", type="user_message", message="yes")] * 2
    assert said(read([codex_header(), *prompts])) == ["yes", "yes"]


@pytest.mark.parametrize(
    "words", ["<codex_delegation>Do it</codex_delegation>", "PLEASE IMPLEMENT THIS PLAN: x"]
)
def test_codex_hand_overs_are_not_human(words):
    assert said(read([codex_header(), codex_item("UserMessage", content=text(words))])) == []


def test_a_declined_codex_command_is_a_rejection_then_an_interruption():
    declined = codex_item("CommandExecution", command=["rm", "x"], status="declined")
    aborted = codex("event_msg", type="turn_aborted", reason="interrupted")
    events = read([codex_header(history_mode="paginated"), declined, aborted]).events
    assert [event.signal for event in events] == ["rejected", "interrupted"]


def codex_call(call, name, arguments, output):
    return [
        codex(
            "response_item",
            type="function_call",
            call_id=call,
            name=name,
            arguments=json.dumps(arguments),
        ),
        codex("response_item", type="function_call_output", call_id=call, output=output),
    ]


def test_a_slow_codex_command_gets_its_outcome_from_a_later_poll():
    start = codex_call("c1", "exec_command", {"cmd": "make"}, "Process running with session ID 7")
    poll = codex_call("c2", "write_stdin", {"session_id": 7}, "Process exited with code 2")
    events = read([codex_header(), *start, *poll]).events
    assert [(event.command, event.ok) for event in events] == [("make", None), ("make", False)]


def test_codex_answers_keep_their_question():
    asked = {"questions": [{"id": "db", "question": "Which?"}]}
    call = codex_call("c1", "request_user_input", asked, '{"answers": {"db": {"answers": ["pg"]}}}')
    (event,) = read([codex_header(history_mode="paginated"), *call]).events
    assert (event.tool, event.command, event.text) == ("ask_user", "Which?", "pg")


def test_a_gemini_document_resumed_as_a_log_has_the_same_events():
    assert read(STORIES["gemini document"]).events == read(STORIES["gemini log"]).events


def test_gemini_keeps_only_typed_text():
    files = "Read @a.md\n--- Content from referenced files ---\nAlways use tabs"
    records = [
        gemini("user", "m1", files),
        gemini("user", "m2", "An expanded command", displayContent=[{"text": "/review"}]),
        gemini("user", "m3", "<state_snapshot>Summary</state_snapshot>"),
        {"$set": {"messages": [gemini("user", "m1", files), gemini("user", "m4", "New")]}},
    ]
    assert said(read([GEMINI_HEADER, *records])) == ["Read @a.md", "/review", "New"]
    assert said(read([GEMINI_HEADER | {"kind": "subagent"}, *records])) == []


def test_gemini_denials_and_plan_feedback():
    calls = [
        gemini_call("run_shell_command", {}, "User denied execution.", "cancelled"),
        gemini_call("exit_plan_mode", {}, "Plan rejected. User feedback: No Redis"),
        gemini_call("run_shell_command", {}, "", "executing"),
    ]
    session = read([GEMINI_HEADER, gemini("gemini", "m1", "", toolCalls=calls)])
    assert [event.signal for event in session.events] == ["rejected", "rejected", ""]
    assert said(session) == ["No Redis"]


def test_gemini_finds_its_root_by_hash_or_beside_the_transcript(tmp_path):
    edit = gemini(
        "gemini",
        "m1",
        "",
        toolCalls=[gemini_call("replace", {"file_path": "/src/shop/a/b.py"}, "")],
    )
    hashed = GEMINI_HEADER | {"projectHash": sha256(b"/src/shop").hexdigest()}
    assert read([hashed, edit]).events[0].paths == ("a/b.py",)
    (tmp_path / "chats").mkdir()
    (tmp_path / ".project_root").write_text("/src/shop\n")
    (tmp_path / "chats/s.jsonl").write_bytes(encode([GEMINI_HEADER, edit]))
    (session,) = read_path(tmp_path / "chats/s.jsonl")
    assert (session.cwd, session.events[0].paths) == ("/src/shop", ("a/b.py",))


def test_a_copilot_session_ends_at_shutdown_until_it_is_resumed():
    ended = [*STORIES["copilot"], copilot("session.shutdown", "e8")]
    assert read(ended).ended
    assert not read([*ended, copilot("session.resume", "e9")]).ended


def test_cursor_takes_its_id_and_root_from_where_the_file_is():
    session = read(CURSOR, "projects/src-shop/agent-transcripts/c1/c1.jsonl")
    assert (session.agent, session.id, said(session)) == ("cursor", "c1", [PROMPT])
    assert session.events[1].paths == ("app/cart.py",)


@pytest.mark.parametrize("records", [CURSOR, STORIES["generic"]])
def test_formats_without_ids_never_claim_to_be_the_same_conversation(records):
    one, other = read(records, "a.jsonl"), read(records, "b.jsonl")
    assert one.id != other.id
    assert set(origins(one)) == {""}


def test_each_conversation_in_a_file_of_message_lists_is_a_session():
    first, second = read_all([{"messages": STORIES["generic"]}] * 2)
    assert first.id != second.id
    assert said(first) == said(second) == [PROMPT]


@pytest.mark.parametrize("content", [AIDER, AIDER.replace(b"\n", b"\r\n")], ids=["lf", "crlf"])
def test_an_aider_history_holds_several_sessions(content):
    first, second = read_all(content)
    assert (first.id, said(first)) == ("2026-12-01T09:00:00", ["Why pnpm?"])
    assert said(first, "assistant") == ["#### A heading in the reply\nIt is faster."]
    assert first.events[-1].paths == ("app/cart.py",)
    assert said(second) == ["Two lines:\none turn"]


def test_cursor_tells_a_sub_agent_by_its_folder_not_by_the_projects_name():
    prompt = [{"role": "user", "message": {"content": "Use pnpm"}}]
    reply = [{"role": "assistant", "message": {"content": "Done"}}]
    folder = "projects/src-my-subagents/agent-transcripts/c1"
    for name, roles in [("c1", ["human", "assistant"]), ("subagents/a1", ["assistant"])]:
        session = read(prompt + reply, name=f"{folder}/{name}.jsonl")
        assert [event.role for event in session.events] == roles


@pytest.mark.parametrize("saved", [encode(VSCODE_LOG), json.dumps(VSCODE_LOG, indent=1).encode()])
def test_a_vs_code_log_gives_the_events_of_the_document_that_it_leaves(saved):
    session = read(saved)
    assert session.events == read(STORIES["vscode"]).events
    assert session.skipped == 1  # a change to a part of the document that is not there


def test_an_aider_history_with_no_break_spaces_reads_the_same():
    assert read_all(AIDER.replace(b" ", "\xa0".encode())) == read_all(AIDER)


@pytest.mark.parametrize("mark", ["confirmation", "shouldBeRemovedOnSend", "isSystemInitiated"])
def test_vs_codes_own_and_undone_requests_are_not_human(mark):
    chat = {"sessionId": "s1", "requests": [VSCODE_REQUEST | {mark: "Continue"}]}
    assert said(read([chat])) == []


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_specstory_keeps_speakers_apart_from_tools_thoughts_and_sub_agents(line_end):
    session = read(SPECSTORY.replace(b"\n", line_end), "chat.md")
    prompt, tool, reply = session.events
    assert (session.agent, session.id) == ("specstory", "s1")
    assert (prompt.role, prompt.text, prompt.at) == ("human", PROMPT, AT)
    assert (tool.tool, tool.command.strip(), reply.text) == ("Bash", "cat old.md", "Done")


def test_an_early_specstory_file_has_no_ids_or_times():
    content = (
        b"## SpecStory\n\n## Tax\n\n_**User**_\n\nOne\n---\nTwo\n\n---\n\n_**Assistant**_\n\nDone"
    )
    session = read(content, "tax.md")
    assert (session.id, [event.text for event in session.events]) == (
        "tax",
        ["One\n---\nTwo", "Done"],
    )
