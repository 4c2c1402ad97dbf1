"""The `claude` and `codex` commands, run on their own sign-in with no tools, hooks or history."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memory_app.distill.drafts import Usage
from memory_app.distill.llm.backend import MAX_OUTPUT_TOKENS, Question, Reply, Settings
from memory_app.distill.llm.errors import Denied, Misconfigured, TimedOut, error_for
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
    "supported_reasoning_levels": [],
    "truncation_policy": {"mode": "tokens", "limit": 10000},
    "visibility": "list",
}


class _CLI:
    program: str

    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        self.settings = settings
        # The server's own settings and secrets are no business of the command's.
        self._environ = {k: v for k, v in environ.items() if not k.startswith("MEMORY_")}
        path = shutil.which(self.program, path=environ.get("PATH", os.defpath))
        if path is None:
            raise Misconfigured(
                f"MEMORY_LLM_BACKEND is {settings.backend}, but `{self.program}` is not on PATH."
            )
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
        raise Denied(f"`{self.program}` failed: {error_for(None, complaint or 'no output')}")


class ClaudeCLI(_CLI):
    program = "claude"

    def complete(self, question: Question) -> Reply:
        arguments = [
            *("--print", "--output-format=json", "--no-session-persistence", "--tools", ""),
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
            return self._reply(self._run(arguments, question.data, folder, variables)[-1])

    def _reply(self, result: dict[str, Any]) -> Reply:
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
        if "/login" in text:
            raise Denied("`claude` is not signed in. Run it once as the server's user.")
        raise error_for(result.get("api_error_status"), text or "`claude` failed.")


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
        status = re.search(r"status\W{1,3}(\d{3})\b", message)
        raise error_for(int(status[1]) if status else None, message)
