import pytest

from memory_app.transcripts.events import ASK_USER, SLASH_COMMAND
from tests.transcripts.samples import STORIES, claude, claude_tool, origins, read, said, text

LATER = "2026-12-01T09:05:00.000Z"


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("Expansion of a command", {"isMeta": True}),
        ("A summary", {"isCompactSummary": True}),
        ("Explore the code", {"isSidechain": True}),
        ("Job done", {"origin": {"kind": "task-notification"}}),
        ("<task-notification>x</task-notification>\nRead the output file", {}),
        ("<local-command-stdout>Bye</local-command-stdout>", {}),
        ("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>", {}),
        ("<command-name>/clear</command-name><command-args></command-args>", {}),
        ("<system-reminder>Never closed", {}),
        ("Tool loaded.", {}),
        ("Implement the following plan:\n\nAlways use tabs", {}),
        ("Stop hook feedback:\nRun the tests", {}),
    ],
)
def test_user_records_that_nobody_typed_are_dropped(content, fields):
    assert read([claude("user", "u1", content, **fields)]).events == []


@pytest.mark.parametrize(
    ("content", "typed"),
    [
        ("<system_instruction>Rename it</system_instruction>\n\nUse pnpm", "Use pnpm"),
        (text("<ide_opened_file>a.py</ide_opened_file>") + text("Use pnpm"), "Use pnpm"),
        ("What is <system-reminder> for?", "What is <system-reminder> for?"),
    ],
)
def test_wrappers_are_stripped_from_typed_text(content, typed):
    assert said(read([claude("user", "u1", content)])) == [typed]


@pytest.mark.parametrize("attached", [True, False])
def test_a_message_typed_in_mid_turn_counts_once(attached):
    queue = {"type": "queue-operation", "timestamp": "2026-12-01T09:01:00.000Z"}
    attachment = {"type": "queued_command", "prompt": "Use pnpm"}
    records = [
        queue | {"operation": "enqueue", "content": "Use pnpm"},
        queue | {"operation": "remove"},
        claude("assistant", "a1", text("Written late")),
        *[claude("attachment", "q1", "", attachment=attachment)] * attached,
        claude("assistant", "a2", text("Done"), timestamp=LATER),
    ]
    assert said(read(records)) == ["Use pnpm"]


@pytest.mark.parametrize(
    ("output", "fields"),
    [
        ("The user doesn't want to proceed. To tell you how, the user said:\nUse pnpm", {}),
        ("Denied", {"toolDenialKind": "user-rejected", "userFeedback": "Use pnpm"}),
    ],
)
def test_a_rejection_is_a_signal_and_its_feedback_is_human(output, fields):
    edit = {"file_path": "/src/shop/a.py"}
    tool, human = read(claude_tool("t1", "Edit", edit, output, failed=True, **fields)).events
    assert (tool.signal, tool.ok, tool.paths) == ("rejected", False, ())
    assert (human.role, human.text) == ("human", "Use pnpm")


def test_an_interruption_is_only_a_signal():
    (event,) = read([claude("user", "u1", text("[Request interrupted by user]"))]).events
    assert (event.role, event.text, event.signal) == ("tool", "", "interrupted")


def test_answers_and_command_arguments_keep_the_persons_words():
    asked = claude_tool(
        "t1", "AskUserQuestion", {}, "", toolUseResult={"answers": {"Which?": "pg"}}
    )
    away = {"answers": {"Which?": "default"}, "afkTimeoutMs": 60000}
    command = "<command-message>x</command-message><command-args>no mocks</command-args>"
    records = [
        *asked,
        *claude_tool("t2", "AskUserQuestion", {}, "", toolUseResult=away),
        claude("user", "u1", command + "<command-name>/fix</command-name>"),
    ]
    assert [(event.tool, event.command, event.text) for event in read(records).events] == [
        (ASK_USER, "Which?", "pg"),
        ("AskUserQuestion", "", ""),
        (SLASH_COMMAND, "/fix", "no mocks"),
    ]


def test_hook_output_and_api_errors_are_dropped():
    hook = {"type": "hook_additional_context", "content": ["Use pnpm"]}
    error = claude("assistant", "a1", text("Overloaded"), isApiErrorMessage=True)
    assert read([claude("attachment", "h1", "", attachment=hook), error]).events == []


def test_a_fork_has_the_origins_of_its_parent():
    fork = read([record | {"sessionId": "s2"} for record in STORIES["claude-code"]])
    assert fork.id == "s2"
    assert origins(fork) == origins(read(STORIES["claude-code"]))


def conversation(copy, reply, version):
    """Each copy has its own uuids and times; `reply` is the model's id for its answers."""
    fields = {
        "sessionId": f"s{copy}",
        "version": version,
        "timestamp": f"2026-12-0{copy}T09:00:00Z",
    }
    return [
        claude("user", f"{copy}a", "Use pnpm", **fields),
        claude("assistant", f"{copy}b", text("OK"), reply=f"{reply}1", **fields),
        *[
            one | fields | {"uuid": f"{copy}t{n}"}
            for n, one in enumerate(claude_tool(reply, "Bash", {}, ""))
        ],
        claude("user", f"{copy}c", "Use pnpm", **fields),
        claude("assistant", f"{copy}d", text("OK"), reply=f"{reply}2", **fields),
    ]


def test_version_1_copies_with_new_uuids_have_the_same_origins():
    first, resumed = (origins(read(conversation(n, "msg", "1.0.60"))) for n in (1, 2))
    assert first == resumed
    assert len(set(first)) == 5


@pytest.mark.parametrize("version", ["1.0.60", "2.1.358"])
@pytest.mark.parametrize("length", [1, 6])
def test_the_same_words_in_unrelated_sessions_stay_apart(version, length):
    one, other = (read(conversation(n, f"msg{n}", version)[:length]) for n in (1, 2))
    assert len({*origins(one), *origins(other)}) == 2 * len(one.events)


@pytest.mark.parametrize("version", ["1.0.60", "2.1.358"])
def test_a_sub_agent_adds_its_work_to_the_parent_without_clashing(version):
    records = [
        claude("user", "x1", "Edit the cart"),
        *claude_tool("x2", "Write", {"file_path": "/src/shop/b.py"}, "ok"),
        claude("assistant", "x3", text("Report")),
    ]
    child = read([record | {"isSidechain": True, "version": version} for record in records])
    parent = read([record | {"version": version} for record in STORIES["claude-code"]])
    assert (child.id, [event.paths for event in child.events]) == ("s1", [("b.py",)])
    assert child.events[0].id not in {event.id for event in parent.events}


@pytest.mark.parametrize(
    ("cwd", "path", "relative"),
    [
        ("C:\\src\\shop", "c:\\src\\shop\\app\\a.py", ("app/a.py",)),
        ("/src/shop", "/src/shop/.claude/worktrees/fix/app/a.py", ("app/a.py",)),
        ("/src/shop", "/src/shop-old/a.py", ()),
        ("/src/shop", "../other/a.py", ()),
    ],
)
def test_edited_paths_are_relative_or_left_out(cwd, path, relative):
    records = claude_tool("t1", "Write", {"file_path": path}, "ok")
    assert read([record | {"cwd": cwd} for record in records]).events[0].paths == relative
