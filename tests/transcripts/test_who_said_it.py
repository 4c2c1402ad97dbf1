"""A person's words are theirs, once and in order, and nobody else's pass for them."""

import json

import pytest

from memory_app.transcripts.reading import read_new
from tests.transcripts.samples import (
    GEMINI_HEADER,
    claude,
    claude_tool,
    codex,
    codex_header,
    codex_item,
    encode,
    gemini,
    opencode,
    pi,
    read,
    said,
    text,
)


def to_codex(*prompts, **header):
    return [
        codex_header(history_mode="paginated", **header),
        *(codex_item("UserMessage", content=text(prompt)) for prompt in prompts),
    ]


def to_cursor(query):
    return [
        {"role": "user", "message": {"content": text(f"<user_query>\n{query}\n</user_query>")}},
        {"role": "assistant", "message": {"content": text("Done")}},
    ]


def to_opencode(*prompts, **info):
    messages = [opencode("user", n, *text(prompt)) for n, prompt in enumerate(prompts, 1)]
    for n, message in enumerate(messages, 1):
        message["info"]["id"] = f"m{n}"
    return [{"info": {"id": "s1", **info}, "messages": messages}]


def queue(operation, content=None):
    record = {"type": "queue-operation", "operation": operation, "timestamp": "2026-12-01T08:00Z"}
    return record | {"content": content} if content else record


DIFF_COMMENTS = """# Diff comments:

## User Comment 1
File: app/cart.py
Side: R
Lines: 3-4
Diff hunk:
```diff
+# Comment: always round here
```
Comment:
No floats.

Use cents.

## User Comment 2
File: app/tax.py
Comment: Same here.

# Files mentioned by the user:

## notes.md: /src/shop/notes.md
"""
PLAN_FEEDBACK = """YOUR PLAN WAS NOT APPROVED.

# Plan Feedback

I've reviewed this plan and have 3 pieces of feedback:

## 1. Feedback on: "Steps
> always retry"
> No retries.
They hide faults.

## 2. Remove this
```
> Never log
```
> I don't want this in the plan.

## 3. General feedback about the plan
> Smaller steps.

---
"""
REFUSAL = (
    "The user doesn't want to proceed. the user said:\nNo.\n\nNote: The user's next message may"
)
SKILL = (
    "Always sort.\n\nBase directory for this skill: /s\n"
    "Relative paths in this skill are relative to this base directory.\n\nsrc"
)
SCRIPT = {"entrypoint": "sdk-cli", "promptSource": "sdk"}
SPEAKERS = {
    "editor context": (
        to_codex("# Selected text:\n## My request:\nAlways round\n\n## My request:\nWhy?"),
        ["Why?"],
    ),
    "context alone": (to_codex("# Files mentioned by the user:\n\n## a.png: /a.png"), []),
    "marker in a sentence": (to_codex("Cut at ## My request: now"), ["Cut at ## My request: now"]),
    "diff comments": (
        to_codex(f"{DIFF_COMMENTS}\n## My request for Codex:\nMend these."),
        ["No floats.\n\nUse cents.\n\nSame here.\n\nMend these."],
    ),
    "plan comments": (
        claude_tool("t1", "ExitPlanMode", {}, PLAN_FEEDBACK, failed=True),
        ["No retries.\nThey hide faults.\n\nSmaller steps."],
    ),
    "a file of plan comments": (claude_tool("t1", "Read", {}, PLAN_FEEDBACK), []),
    "refusal": (claude_tool("t1", "Bash", {}, REFUSAL, failed=True), ["No."]),
    "heartbeat": (to_codex("Watch it", "<heartbeat>\nAlways retry\n</heartbeat>"), ["Watch it"]),
    "scheduled task": (
        [claude("user", "u1", '<scheduled-task name="a">Always</scheduled-task>\nGo on')],
        [],
    ),
    "codex exec": (to_codex("Always answer in JSON", source="exec"), []),
    "claude -p, resumed in an editor": (
        [
            claude("user", "u1", "Always answer in JSON", **SCRIPT),
            claude("user", "u2", "Why?", **SCRIPT | {"entrypoint": "claude-vscode"}),
        ],
        ["Why?"],
    ),
    "skill": (to_opencode(SKILL, "Thanks"), ["Thanks"]),
    "cursor's plan": (
        to_cursor("Tax\n\nImplement the plan as specified, it is attached for your reference."),
        [],
    ),
    "cursor's follow-up": (to_cursor("Perform any necessary follow-up actions in response."), []),
    "cursor's report": (to_cursor("Briefly inform the user about the task result and go on."), []),
    "queue out of order": (
        [
            *(queue("enqueue", words) for words in ("Later", '{"task_id": 1}', "<b> is bold")),
            queue("remove", "<b> is bold"),
            queue("remove", '{"task_id": 1}'),
            queue("dequeue"),
            claude("user", "u1", "Later"),
        ],
        ["<b> is bold", "Later"],
    ),
    "attachment before its removal": (
        [
            *(queue("enqueue", words) for words in ("One", "Two")),
            claude("attachment", "q1", "", attachment={"type": "queued_command", "prompt": "One"}),
            queue("remove", "One"),
            queue("remove"),
        ],
        ["One", "Two"],
    ),
    "parallel results are no rewind": (
        [
            claude("user", "u1", "One", parentUuid=None),
            claude("assistant", "a1", [], parentUuid="u1"),
            claude("user", "r1", [{"type": "tool_result"}, *text("Test it")], parentUuid="a1"),
            claude("user", "r2", [{"type": "tool_result"}], parentUuid="a1"),
            claude("user", "u2", "Two", parentUuid="r2"),
        ],
        ["One", "Test it", "Two"],
    ),
    "compaction is no rewind": (
        [
            claude("user", "u1", "One", parentUuid=None),
            claude("assistant", "a1", [], parentUuid="u1"),
            {"type": "system", "subtype": "compact_boundary", "uuid": "c1", "parentUuid": None},
            claude("user", "u2", "Two", parentUuid="c1"),
        ],
        ["One", "Two"],
    ),
}


@pytest.mark.parametrize("case", SPEAKERS)
def test_only_a_persons_words_are_human(case):
    records, words = SPEAKERS[case]
    assert said(read(records)) == words


def test_a_scripts_prompt_is_kept_as_context_and_can_still_ask_for_privacy():
    (event,) = read(to_codex("Summarise", source="exec")).events
    assert (event.role, event.tool, event.text) == ("tool", "script", "Summarise")
    assert read(to_codex("<private-session> Summarise", source="exec")).private


def test_only_the_answer_to_a_later_question_is_the_persons():
    replies = json.dumps([{"questionItemId": "q1", "question": "Always retry?", "answer": "No"}])
    tag = "send_user_message_question_reply"
    (event,) = read(to_codex(f"<{tag}>\n{replies}\n</{tag}>")).events
    assert (event.tool, event.command, event.text) == ("ask_user", "Always retry?", "No")


# Each holds the prompts One, Undone and Undone too, and then goes back to the end of One.
REWOUND = {
    "claude-code": [
        claude("user", "u1", "One", parentUuid=None),
        {"type": "progress", "uuid": "p1", "parentUuid": "u1"},
        claude("user", "u2", "Undone", parentUuid="p1"),
        claude("assistant", "a2", text("Undone reply"), parentUuid="u2"),
        claude("user", "u3", "Undone too", parentUuid="a2"),
        claude("user", "m1", "A reminder", parentUuid="p1", isMeta=True),
        claude("user", "u4", "Two", parentUuid="m1"),
    ],
    "codex": [
        *to_codex("One", "Undone", "<heartbeat>x</heartbeat>", "Undone too"),
        codex("event_msg", type="thread_rolled_back", num_turns=3),
        *to_codex("Two")[1:],
    ],
    "gemini": [
        GEMINI_HEADER,
        *(gemini("user", words, words) for words in ("One", "Undone", "Undone too")),
        {"$rewindTo": "Undone"},
        gemini("user", "m4", "Two"),
    ],
    "pi": [
        {"type": "session", "id": "s1"},
        pi("e1", "user", "One"),
        pi("e2", "user", "Undone") | {"parentId": "e1"},
        pi("e3", "user", "Undone too") | {"parentId": "e2"},
        {"type": "branch_summary", "id": "b1", "parentId": "e1"},
        pi("e4", "user", "Two") | {"parentId": "b1"},
    ],
}


@pytest.mark.parametrize("agent", REWOUND)
def test_a_rewound_branch_is_left_out_and_named_if_it_was_read_before(agent, tmp_path):
    whole = read(REWOUND[agent])
    assert [event.text for event in whole.events] == ["One", "Two"]
    path, cursor, words, rewound = tmp_path / "s.jsonl", None, {}, []
    for length in range(1, len(REWOUND[agent]) + 1):
        path.write_bytes(encode(REWOUND[agent][:length]))
        sessions, cursor = read_new(path, json.loads(json.dumps(cursor)))
        for session in sessions:
            words |= {event.id: event.text for event in session.events}
            rewound += session.rewound
    assert rewound == whole.rewound
    assert [words[own] for own in rewound] == ["Undone", "Undone too"]


def test_the_first_prompt_can_be_rewound():
    records = [
        claude("user", "u1", "Undone", parentUuid=None),
        claude("assistant", "a1", text("Undone reply"), parentUuid="u1"),
        claude("user", "u2", "One", parentUuid=None),
    ]
    assert [event.text for event in read(records).events] == ["One"]


def test_what_opencode_has_undone_is_left_out():
    assert said(read(to_opencode("One", "Undone", revert={"messageID": "m2"}))) == ["One"]
