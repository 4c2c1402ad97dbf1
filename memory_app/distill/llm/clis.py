"""The `claude` and `codex` commands, run on their own sign-in with no tools, hooks or history."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.backend import EFFORT, MAX_OUTPUT_TOKENS, Question, Reply, Settings
from memory_app.distill.llm.errors import (
    Denied,
    Misconfigured,
    ModelError,
    PlanUsedUp,
    TimedOut,
    error_for,
    fit_to_store,
)
from memory_app.transcripts.records import objects, parse

_CLAUDE_INPUT_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_CODEX_FEATURES_OFF = (
    "hooks shell_tool unified_exec shell_snapshot apps plugins multi_agent view_image goals"
    " image_generation browser_use computer_use sleep_tool tool_suggest daemon_auto_start"
    " unbounded_connection_retries"
)
_CODEX_CONFIG = {
    **{f"features.{name}": False for name in _CODEX_FEATURES_OFF.split()},
    "agents.enabled": False,
    "approval_policy": "never",
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "model_reasoning_effort": EFFORT,
    "project_doc_max_bytes": 0,
    "skills.bundled.enabled": False,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "tools.update_plan.enabled": False,
    "web_search": "disabled",
}
# No flag takes away Codex's editing and scripting tools: they come with its catalog's entry for
# the model. So we supply an entry that grants none.
_CODEX_MODEL = {
    "display_name": "Distiller",
    "experimental_supported_tools": [],
    "priority": 0,
    "shell_type": "disabled",
    "support_verbosity": False,
    "supported_in_api": True,
    "supported_reasoning_levels": [{"effort": EFFORT, "description": ""}],
    "truncation_policy": {"mode": "tokens", "limit": 10000},
    "visibility": "list",
}

# "Try again at 3:45 PM", or on another day "try again at Jan 2nd, 2027 3:45 PM".
_CODEX_RESET = re.compile(r"again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d\s[AP]M)")


class _CLI:
    program: str

    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        self.settings = settings
        # The server's own settings and secrets are no business of the command's.
        self._environ = {k: v for k, v in environ.items() if not k.startswith("MEMORY_")}
        path = shutil.which(self.program, path=environ.get("PATH", os.defpath))
        if path is None:
            raise Misconfigured(f"`{self.program}` is not on PATH, where the server looks for it.")
        self._path = Path(path).absolute()

    def _run(
        self, arguments: list[str], data: str, folder: str, variables: Mapping[str, str]
    ) -> list[dict[str, Any]]:
        """The JSON lines that the command prints. `folder` holds no project's settings."""
        try:
            process = subprocess.Popen(
                [self._path, *arguments],
                cwd=folder,
                env={**self._environ, **{name: text for name, text in variables.items() if text}},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise Denied(f"Could not start `{self.program}`: {error.strerror}.") from error
        with process:
            try:
                output, complaint = process.communicate(data, self.settings.timeout_seconds)
            except subprocess.TimeoutExpired:
                raise TimedOut(f"No answer in {self.settings.timeout_seconds} seconds.") from None
            finally:
                # The command may be a launcher, whose child would outlive it.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if records := objects([parse(line) for line in output.split("\n")]):
            return records
        complaint = fit_to_store(complaint or "no output", self.settings.api_key)
        raise Denied(f"`{self.program}` failed: {complaint}")

    def _signed_out(self) -> ModelError:
        return Denied(f"`{self.program}` is not signed in. Sign in to it as the server's user.")

    def _used_up(self, resets_at: float | None) -> ModelError:
        message = f"The plan that `{self.program}` is signed in to has reached its usage limit."
        if resets_at is None:
            return PlanUsedUp(message)
        when = f"{datetime.fromtimestamp(resets_at, UTC):%d %b at %H:%M} UTC"
        return PlanUsedUp(f"{message} It resets on {when}.", max(resets_at - time.time(), 0))


class ClaudeCLI(_CLI):
    program = "claude"

    def complete(self, question: Question) -> Reply:
        arguments = [
            # Only the stream says when a usage limit resets.
            *("--print", "--output-format=stream-json", "--verbose", "--effort", EFFORT),
            *("--no-session-persistence", "--tools", ""),
            *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands"),
            *("--model", self.settings.model, "--system-prompt", question.instructions),
        ]
        variables = {
            "ANTHROPIC_API_KEY": self.settings.api_key,
            "ANTHROPIC_BASE_URL": self.settings.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(MAX_OUTPUT_TOKENS),
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        with TemporaryDirectory() as folder:
            return self._reply(self._run(arguments, question.data, folder, variables))

    def _reply(self, records: list[dict[str, Any]]) -> Reply:
        result = next((r for r in records if r.get("type") == "result"), records[-1])
        counts = result.get("modelUsage", {}).values()
        usage = Usage(
            self.settings.model,
            sum(count.get(name, 0) for count in counts for name in _CLAUDE_INPUT_COUNTS),
            sum(count.get("outputTokens", 0) for count in counts),
        )
        text = result.get("result") or ""
        if result.get("stop_reason") == "refusal":
            return Reply("", usage, "refused")
        if not result.get("is_error"):
            return Reply(text, usage)
        if "output token maximum" in text:
            return Reply("", usage, "truncated")
        if result.get("api_error") == "usage_limit_reached":
            limits = [r["rate_limit_info"] for r in records if r.get("rate_limit_info")]
            raise self._used_up(limits[-1].get("resetsAt") if limits else None)
        signed_out = "/login" in text or text.startswith("Failed to authenticate")
        if signed_out or result.get("api_error") == "no_credential":
            raise self._signed_out()
        status = result.get("api_error_status")
        raise error_for(status, text or "`claude` failed.", key=self.settings.api_key)


class CodexCLI(_CLI):
    program = "codex"

    def complete(self, question: Question) -> Reply:
        with TemporaryDirectory() as folder:
            schema, catalog = Path(folder, "schema.json"), Path(folder, "catalog.json")
            model = {"slug": self.settings.model, "base_instructions": question.instructions}
            schema.write_text(json.dumps(question.schema))
            catalog.write_text(json.dumps({"models": [_CODEX_MODEL | model]}))
            config = _CODEX_CONFIG | self._provider() | {"model_catalog_json": str(catalog)}
            arguments = [
                *("exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules"),
                *("--skip-git-repo-check", "--sandbox=read-only", f"--output-schema={schema}"),
                *(f"--config={key}={json.dumps(value)}" for key, value in config.items()),
                *("--model", self.settings.model, "-"),
            ]
            variables = {"CODEX_API_KEY": self.settings.api_key}
            return self._reply(self._run(arguments, question.data, folder, variables))

    def _provider(self) -> dict[str, object]:
        if not self.settings.url:
            return {}
        provider: dict[str, object] = {"name": "memory", "base_url": self.settings.url}
        provider |= {"request_max_retries": 0, "stream_max_retries": 0}
        if self.settings.api_key:
            provider["env_key"] = "CODEX_API_KEY"
        named = {f"model_providers.memory.{key}": value for key, value in provider.items()}
        return {"model_provider": "memory", **named}

    def _reply(self, records: list[dict[str, Any]]) -> Reply:
        last = records[-1]
        counts = last.get("usage", {})
        usage = Usage(
            self.settings.model, counts.get("input_tokens", 0), counts.get("output_tokens", 0)
        )
        if last.get("type") == "turn.completed":
            items = [record.get("item", {}) for record in records]
            texts = [item["text"] for item in items if item.get("type") == "agent_message"]
            return Reply(texts[-1] if texts else "", usage)
        message = last.get("error", {}).get("message", "`codex` stopped without an answer.")
        if "max_output_tokens" in message:
            return Reply("", usage, "truncated")
        if "content_filter" in message:
            return Reply("", usage, "refused")
        if "hit your usage limit" in message:
            raise self._used_up(_reset_time(message))
        if "access token could not be refreshed" in message:
            raise self._signed_out()
        status = re.search(r"status\W{1,3}(\d{3})\b", message)
        raise error_for(int(status[1]) if status else None, message, key=self.settings.api_key)


def _reset_time(message: str) -> float | None:
    """Codex prints it in the local time zone, which it inherits from this process."""
    found = _CODEX_RESET.search(message)
    if found is None:
        return None
    day = found[1] + found[2] if found[1] else time.strftime("%b %d, %Y")
    try:
        minute = time.mktime(time.strptime(f"{day} {found[3]}", "%b %d, %Y %I:%M %p"))
    except ValueError:
        return None
    return minute + 60  # it leaves out the seconds
