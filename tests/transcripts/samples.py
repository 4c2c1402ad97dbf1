"""Invented transcripts in each agent's format. Each tells the same story."""

import io
import json

from memory_app.transcripts.reading import read_sessions

AT = "2026-12-01T09:00:00.000Z"
PROMPT = "Use pnpm here, никогда npm 日本語"
PATCH = "*** Begin Patch\n*** Update File: /src/shop/app/cart.py\n@@\n*** End Patch"


def encode(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def read_all(content, name="session.jsonl"):
    data = content if isinstance(content, bytes) else encode(content)
    return list(read_sessions(io.BytesIO(data), name))


def read(content, name="session.jsonl"):
    (session,) = read_all(content, name)
    return session


def said(session, role="human"):
    return [event.text for event in session.events if event.role == role]


def origins(session):
    return [event.origin for event in session.events]


def text(words, kind="text"):
    return [{"type": kind, "text": words}]


def claude(kind, uuid, content, **fields):
    common = {"sessionId": "s1", "cwd": "/src/shop", "gitBranch": "main", "version": "2.1.358"}
    message = {"role": kind, "content": content, "id": fields.pop("reply", f"msg_{uuid}")}
    return {"type": kind, "uuid": uuid, "timestamp": AT, "message": message} | common | fields


def claude_tool(uuid, name, arguments, output, failed=False, **fields):
    result = {"type": "tool_result", "tool_use_id": uuid, "content": output, "is_error": failed}
    return [
        claude(
            "assistant", uuid, [{"type": "tool_use", "id": uuid, "name": name, "input": arguments}]
        ),
        claude("user", f"{uuid}r", [result], **fields),
    ]


def codex(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def codex_header(**fields):
    git = {"branch": "main", "repository_url": "https://dev:pw@example.com/acme/shop.git"}
    return codex("session_meta", **{"id": "s1", "cwd": "/src/shop", "git": git} | fields)


def codex_item(kind, **item):
    return codex("event_msg", type="item_completed", item={"type": kind, "id": "i"} | item)


def gemini(kind, id, content, **fields):
    return {"id": id, "timestamp": AT, "type": kind, "content": content} | fields


def gemini_call(name, args, output, status="success"):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "name": name, "args": args, "status": status, "result": result}


def copilot(kind, id, **data):
    return {"type": kind, "id": id, "timestamp": AT, "data": data}


def pi(id, role, content, **fields):
    message = {"role": role, "content": content} | fields
    return {"type": "message", "id": id, "timestamp": AT, "message": message}


def opencode(role, created, *parts):
    return {"info": {"role": role, "time": {"created": 1796115600000 + created}}, "parts": parts}


def _opencode_tool(tool, arguments, **metadata):
    state = {"status": "completed", "input": arguments, "output": "", "metadata": metadata}
    return {"type": "tool", "tool": tool, "state": state}


_EDIT = {"file_path": "/src/shop/app/cart.py"}
_TEST = {"command": "npm test"}
GEMINI_HEADER = {"sessionId": "s1", "projectHash": "9f", "startTime": AT, "kind": "main"}
_GEMINI_MESSAGES = [
    gemini("user", "m0", [{"text": "<session_context>Today is...</session_context>"}]),
    gemini("user", "m1", [{"text": f"<hook_context>Old notes</hook_context>\n{PROMPT}"}]),
    gemini("gemini", "m2", "Done"),
    gemini(
        "gemini",
        "m2",
        "Done",
        toolCalls=[
            gemini_call("run_shell_command", _TEST, "Output: 1 failed\nExit Code: 1"),
            gemini_call("replace", {"file_path": "app/cart.py"}, "ok"),
        ],
    ),
    gemini("user", "m3", [{"functionResponse": {"name": "replace"}}]),
    gemini("user", "m4", "Please continue."),
]
_CODEX_CONTEXT = "<environment_context><cwd>/src/shop</cwd></environment_context>"

# One prompt, a failing `npm test`, an edit of app/cart.py, and the reply "Done".
VSCODE_REQUEST = {
    "requestId": "r1",
    "timestamp": 1796115600000,
    "message": {"text": PROMPT},
    "response": [
        {"kind": "thinking", "value": "Hm"},
        {
            "kind": "toolInvocationSerialized",
            "toolId": "run_in_terminal",
            "toolSpecificData": {
                "commandLine": {"original": "npm test"},
                "terminalCommandState": {"exitCode": 1},
            },
        },
        {"value": "\n```\n"},
        {"kind": "textEditGroup", "uri": {"path": "app/cart.py"}},
        {"value": "Do"},
        {"value": "ne"},
    ],
}
VSCODE_LOG = [
    {"kind": 0, "v": {"sessionId": "s1", "requests": []}},
    {"kind": 2, "k": ["requests"], "v": [{"requestId": "r0", "message": {"text": "Undone"}}]},
    {"kind": 2, "k": ["requests"], "i": 0, "v": [VSCODE_REQUEST | {"response": [{"value": "D"}]}]},
    {"kind": 1, "k": ["inputState", "inputText"], "v": "Never sent"},
    {"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": VSCODE_REQUEST["response"]},
]
SPECSTORY = f"""\
<!-- Generated by SpecStory, Markdown v2.1.0 -->

# 2026-12-01 09:00:00Z

<!-- Claude Code Session s1 (2026-12-01 09:00:00Z) -->

_**User (2026-12-01 10:00:00+0100)**_

<system-reminder>Not typed</system-reminder>
{PROMPT}

---

_**Agent (some-model 2026-12-01 09:00:05Z)**_

<think><details><summary>Thought Process</summary>
Hm
</details></think>

<tool-use data-tool-type="shell" data-tool-name="Bash"><details>
<summary>Tool use: **Bash**</summary>
```bash
cat old.md
```
_**User**_

Printed by a tool
</details></tool-use>

_**User - sidechain (2026-12-01 09:00:06Z)**_

Sent to a sub-agent

_**Agent**_

Done

---
""".encode()

STORIES = {
    "claude-code": [
        {"type": "file-history-snapshot", "snapshot": {}},
        claude("user", "u1", PROMPT),
        claude("api-request-blob", "b1", "Not typed"),
        *claude_tool("t1", "Bash", _TEST, "Exit code 1\n1 failed", failed=True),
        {"type": "progress", "data": {"message": claude("user", "p1", "Not typed")}},
        *claude_tool("t2", "Edit", _EDIT, "ok"),
        claude("assistant", "a1", [{"type": "thinking", "thinking": "Hm"}, *text("Done")]),
    ],
    "codex current": [
        codex_header(history_mode="paginated"),
        codex(
            "response_item", type="message", role="user", content=text("# AGENTS.md instructions")
        ),
        codex("response_item", type="message", role="user", content=text(PROMPT)),
        codex_item("UserMessage", content=text(PROMPT)),
        codex("response_item", type="custom_tool_call", name="exec", call_id="c1", input="run()"),
        codex_item(
            "CommandExecution", command=["sh", "-lc", "npm test"], status="failed", exit_code=1
        ),
        codex_item("FileChange", changes={"/src/shop/app/cart.py": {}}, status="completed"),
        codex("response_item", type="custom_tool_call_output", call_id="c1", output="finished"),
        codex_item("AgentMessage", content=text("Done", "Text")),
        codex("response_item", type="message", role="assistant", content=text("Done")),
        codex("compacted", replacement_history=[{"role": "user", "content": text(PROMPT)}]),
    ],
    "codex legacy": [
        codex_header(),
        codex("response_item", type="message", role="user", content=text("Unknown injected text")),
        codex("response_item", type="message", role="user", content=text(PROMPT)),
        codex(
            "event_msg", type="user_message", message=f"# Files\n## My request for Codex:\n{PROMPT}"
        ),
        codex(
            "response_item",
            type="function_call",
            name="exec_command",
            call_id="c1",
            arguments='{"cmd": "npm test"}',
        ),
        codex(
            "response_item",
            type="function_call_output",
            call_id="c1",
            output="Process exited with code 1\nOutput:\nx",
        ),
        codex(
            "response_item", type="custom_tool_call", name="apply_patch", call_id="c2", input=PATCH
        ),
        codex("response_item", type="custom_tool_call_output", call_id="c2", output="Exit code: 0"),
        codex("event_msg", type="token_count", info=None),
        codex("event_msg", type="agent_message", message="Done"),
        codex("response_item", type="message", role="assistant", content=text("Done")),
    ],
    "codex oldest": [
        {"id": "s1", "timestamp": AT, "git": {"branch": "main"}},
        {"record_type": "state"},
        {"type": "message", "role": "user", "content": text(_CODEX_CONTEXT, "input_text")},
        {"type": "message", "role": "user", "content": text(PROMPT, "input_text")},
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "c1",
            "arguments": '{"command": ["npm", "test"]}',
        },
        {
            "type": "function_call_output",
            "call_id": "c1",
            "output": '{"output": "x", "metadata": {"exit_code": 1}}',
        },
        {
            "type": "function_call",
            "name": "shell",
            "call_id": "c2",
            "arguments": json.dumps({"command": ["apply_patch", PATCH]}),
        },
        {
            "type": "function_call_output",
            "call_id": "c2",
            "output": '{"output": "", "metadata": {"exit_code": 0}}',
        },
        {"type": "message", "role": "assistant", "content": text("Done", "output_text")},
    ],
    "gemini log": [GEMINI_HEADER, *_GEMINI_MESSAGES, {"$patch": {"removeIds": ["m1"]}}],
    "gemini document": [GEMINI_HEADER | {"messages": _GEMINI_MESSAGES}],
    "copilot": [
        copilot(
            "session.start",
            "e0",
            sessionId="s1",
            context={"cwd": "/src/shop/app", "gitRoot": "/src/shop"},
        ),
        copilot("user.message", "e1", content=PROMPT, transformedContent="Not typed"),
        copilot("user.message", "e2", content="Not typed", source="skill-plan"),
        copilot("tool.execution_start", "e3", toolCallId="c1", toolName="bash", arguments=_TEST),
        copilot(
            "tool.execution_complete",
            "e4",
            toolCallId="c1",
            success=True,
            shellExecution={"exitCode": 1},
        ),
        copilot(
            "tool.execution_start", "e5", toolCallId="c2", toolName="apply_patch", arguments=PATCH
        ),
        copilot("tool.execution_complete", "e6", toolCallId="c2", success=True),
        copilot("assistant.message", "e7", content="Done"),
    ],
    "opencode": [
        {
            "info": {"id": "s1", "directory": "/src/shop"},
            "messages": [
                opencode(
                    "user", 1, *text(PROMPT), {"type": "text", "text": "No", "synthetic": True}
                ),
                opencode("user", 2, *text("# Review\n## Steps\n## Output\n" + "Look. " * 80)),
                opencode(
                    "assistant",
                    3,
                    _opencode_tool("bash", _TEST, exit=1),
                    _opencode_tool("edit", _EDIT),
                    *text("Done"),
                ),
            ],
        }
    ],
    "vscode": [{"responderUsername": "Copilot", "sessionId": "s1", "requests": [VSCODE_REQUEST]}],
    "pi": [
        {"type": "session", "version": 3, "id": "s1", "cwd": "/src/shop"},
        pi("e1", "user", text(PROMPT)),
        pi(
            "e2",
            "assistant",
            [
                {"type": "toolCall", "id": "c1", "name": "bash", "arguments": _TEST},
                {"type": "toolCall", "id": "c2", "name": "edit", "arguments": _EDIT},
            ],
        ),
        pi("e3", "toolResult", text("x"), toolCallId="c1", isError=True),
        pi("e4", "toolResult", text("ok"), toolCallId="c2", isError=False),
        {"type": "compaction", "summary": "Not typed"},
        pi("e5", "assistant", text("Done")),
    ],
    "generic": [
        {"role": "system", "content": "Not typed"},
        {"role": "user", "content": PROMPT},
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c1", "name": "bash", "input": _TEST}],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "c1", "content": "x", "is_error": True}
            ],
        },
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [
                {
                    "id": "c2",
                    "function": {"name": "write_file", "arguments": '{"path": "app/cart.py"}'},
                }
            ],
        },
        {"role": "tool", "tool_call_id": "c2", "content": "ok"},
        {"role": "assistant", "content": "Done"},
    ],
}

CURSOR = [
    {
        "role": "user",
        "message": {"content": text(f"<rules>x</rules><user_query>{PROMPT}</user_query>")},
    },
    {
        "role": "assistant",
        "message": {
            "content": [
                {
                    "type": "tool_use",
                    "name": "StrReplace",
                    "input": {"path": "/src/shop/app/cart.py"},
                }
            ]
        },
    },
]
AIDER = "\n".join(
    [
        "# aider chat started at 2026-12-01 09:00:00",
        "> Aider v0.86  ",
        "#### /add app/cart.py  ",
        "> Added app/cart.py to the chat  ",
        "#### /ask Why pnpm?  ",
        "",
        "#### Why pnpm?  ",
        "",
        "#### A heading in the reply",
        "It is faster.",
        "> Applied edit to app/cart.py  ",
        "#### # Fix any errors below, if possible.  ",
        "",
        "# aider chat started at 2026-12-02 09:00:00",
        "#### Two lines:  ",
        "#### one turn  ",
        "",
    ]
).encode()
