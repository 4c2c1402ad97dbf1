import subprocess
import sys

import pytest

from memory_app.distill.llm.backend import Settings
from memory_app.distill.llm.configuration import (
    backend_for,
    configured_backend,
    configured_settings,
)
from memory_app.distill.llm.errors import Misconfigured

SOUND = {"BACKEND": "anthropic", "MODEL": "some-model", "API_KEY": "dummy"}


def environment(**changes):
    return {f"MEMORY_LLM_{name}": text for name, text in (SOUND | changes).items()}


def test_a_vendors_own_key_or_blank_settings_turn_nothing_on():
    assert configured_backend({"ANTHROPIC_API_KEY": "dummy", "MEMORY_LLM_BACKEND": " "}) is None


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"BACKEND": ""}, "MEMORY_LLM_BACKEND"),
        ({"BACKEND": "claude"}, "claude-cli"),
        ({"MODEL": ""}, "MEMORY_LLM_MODEL"),
        ({"API_KEY": ""}, "MEMORY_LLM_API_KEY"),
        ({"API_KEY": "dum\u200bmy"}, "MEMORY_LLM_API_KEY"),
        ({"BACKEND": "openai", "API_KEY": ""}, "MEMORY_LLM_URL"),
        ({"URL": "localhost:11434"}, "MEMORY_LLM_URL"),
        ({"URL": "http://localhost:port"}, "MEMORY_LLM_URL"),
        ({"TIMEOUT_SECONDS": "2m"}, "MEMORY_LLM_TIMEOUT_SECONDS"),
        ({"CHUNK_CHARACTERS": "10"}, "MEMORY_LLM_CHUNK_CHARACTERS"),
        ({"BACKEND": "codex-cli"}, "`codex` is not on PATH"),
    ],
)
def test_a_wrong_setting_is_named(changes, named, tmp_path):
    with pytest.raises(Misconfigured, match=named):
        configured_backend(environment(**changes) | {"PATH": str(tmp_path)})


def test_a_back_end_with_no_class_is_not_taken_for_another(tmp_path):
    with pytest.raises(KeyError, match="new-cli"):
        backend_for(Settings("new-cli", "some-model", "", ""), {"PATH": str(tmp_path)})


def test_settings_do_not_print_their_key():
    assert "dummy" not in repr(configured_settings(environment()))


def test_a_keyless_process_loads_no_sdk():
    script = (
        "import sys\n"
        "from memory_app.distill.llm import configuration, judging, probe\n"
        "configuration.configured_backend({})\n"
        "print({'anthropic', 'openai', 'django'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
