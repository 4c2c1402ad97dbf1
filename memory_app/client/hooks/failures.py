"""Telling from a hook's call that a shell command failed. Each agent says so in its own way."""

import json
import os
import re

from memory_app.client.hooks.calls import Call

_GEMINI_EXIT = re.compile(r"^Exit Code: -?[1-9]\d*$", re.MULTILINE)
_COPILOT_EXIT = re.compile(r"<[^<>]*completed with exit code -?[1-9]\d*>\s*$")
_CODEX_EXIT = re.compile(rb'(?<!\\)"exit_code": ?-?[1-9]')
_TRANSCRIPT_TAIL = 2**19  # bytes


def failed_output(call: Call) -> str:
    """What the call's command printed, if it failed. Otherwise nothing."""
    if not call.command:
        return ""
    payload = call.payload
    match call.agent.name:
        case "claude-code":
            return "" if payload.get("is_interrupt") else call.text("error")
        case "codex":
            output = call.text("tool_response")
            return output if output and _codex_failed(call) else ""
        case "gemini":
            output = _field(payload.get("tool_response"), "llmContent")
            return output[: found.start()] if (found := _GEMINI_EXIT.search(output)) else ""
        case "copilot":
            output = _field(payload.get("toolResult"), "textResultForLlm")
            return output[: found.start()] if (found := _COPILOT_EXIT.search(output)) else ""
        case "cursor":
            return _cursor_failure(call.text("tool_output"))
    return ""


def _field(value: object, key: str) -> str:
    return str(value.get(key) or "") if isinstance(value, dict) else ""


def _cursor_failure(tool_output: str) -> str:
    try:
        outcome = dict(json.loads(tool_output))
    except (ValueError, TypeError):
        return ""
    printed = f"{_field(outcome, 'stdout')}\n{_field(outcome, 'stderr')}".strip()
    return printed if outcome.get("exitCode") else ""


def _codex_failed(call: Call) -> bool:
    """Its hook gets no exit code, but the transcript has one by now."""
    call_id = call.text("tool_use_id").encode(errors="replace")
    if not (call_id and os.path.isfile(call.transcript)):
        return False
    with open(call.transcript, "rb") as file:  # noqa: PTH123
        file.seek(max(file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL, 0))
        return any(call_id in line and _CODEX_EXIT.search(line) for line in file)
