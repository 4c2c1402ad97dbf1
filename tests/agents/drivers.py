"""How to run each real agent for one prompt against the mock model.

The flags that skip trust and approval questions stand in for a person who answers them. Only
Copilot is given one for our own tools, since `connect` settles that for the others.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tests.agents.mock_model import Reply


@dataclass
class Driver:
    home: Path
    model_url: str
    environment: dict = field(default_factory=dict)
    may_run_commands: bool = False

    def _write(self, name, text):
        (self.home / name).parent.mkdir(exist_ok=True)
        (self.home / name).write_text(text)


class ClaudeCode(Driver):
    name = "claude-code"

    def set_up(self):
        self.environment = {
            "ANTHROPIC_BASE_URL": self.model_url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # As an editor runs it. Otherwise `-p` marks the prompts as a script's.
            "CLAUDE_CODE_ENTRYPOINT": "claude-vscode",
        }
        self._write(".claude.json", json.dumps({"customApiKeyResponses": {"approved": ["dummy"]}}))

    def command(self, prompt, resume):
        allowed = ["--permission-mode", "default", "--allowedTools", "Read"]
        allowed += ["Bash"] * self.may_run_commands
        return ["claude", "-p", prompt, *["--continue"] * resume, *allowed]

    def run_command(self, line):
        return Reply(tool="Bash", arguments={"command": line})

    def delegate(self, task):
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return Reply(tool="Agent", arguments={"description": "Help", "prompt": task, **kind})

    def read_file(self, path):
        return Reply(tool="Read", arguments={"file_path": str(path)})

    def call_mcp(self, tool, **arguments):
        return Reply(tool=f"mcp__team-memory__{tool}", arguments=arguments)


class Codex(Driver):
    name = "codex"

    def set_up(self):
        self.environment = {"MOCK_KEY": "dummy"}
        self._write(
            ".codex/config.toml",
            'model = "gpt-5.5"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
            f'base_url = "{self.model_url}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n',
        )

    def command(self, prompt, resume):
        return ["python", Path(__file__).with_name("editor.py"), prompt, *["resume"] * resume]

    def run_command(self, line):
        return Reply(tool="exec_command", arguments={"cmd": line})

    def delegate(self, task):
        return Reply(tool="spawn_agent", namespace="multi_agent_v1", arguments={"message": task})

    def read_file(self, path):
        return Reply(tool="exec_command", arguments={"cmd": f"cat {path}"})

    def call_mcp(self, tool, **arguments):
        return Reply(tool=tool, namespace="mcp__team_memory", arguments=arguments)


class Gemini(Driver):
    name = "gemini"

    def set_up(self):
        self.environment = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.model_url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        self._write(".gemini/settings.json", json.dumps(settings))

    def command(self, prompt, resume):
        options = ["-m", "gemini-2.5-flash", *["--resume", "latest"] * resume]
        options += ["--yolo"] * self.may_run_commands
        return ["gemini", *options, "-p", prompt]

    def run_command(self, line):
        return Reply(tool="run_shell_command", arguments={"command": line})

    def delegate(self, task):
        return Reply(tool="invoke_agent", arguments={"agent_name": "generalist", "prompt": task})

    def read_file(self, path):
        return Reply(tool="read_file", arguments={"file_path": str(path)})

    def call_mcp(self, tool, **arguments):
        return Reply(tool=f"mcp_team-memory_{tool}", arguments=arguments)


class Copilot(Driver):
    name = "copilot"

    def set_up(self):
        self.environment = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model_url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
        }

    def command(self, prompt, resume):
        return ["copilot", "-p", prompt, "--allow-all-tools", *["--continue"] * resume]

    def run_command(self, line):
        return Reply(tool="bash", arguments={"command": line, "description": "Run"})

    def delegate(self, task):
        kind = {"agent_type": "general-purpose", "name": "helper", "description": "Help"}
        return Reply(tool="task", arguments={"prompt": task, **kind})

    def read_file(self, path):
        return Reply(tool="view", arguments={"path": str(path)})

    def call_mcp(self, tool, **arguments):
        return Reply(tool=f"team-memory-{tool}", arguments=arguments)


DRIVERS = [ClaudeCode, Codex, Gemini, Copilot]
