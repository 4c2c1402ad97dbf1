"""The providers that the set-up page offers, and the stored choice among them."""

import shutil
from base64 import urlsafe_b64encode
from dataclasses import dataclass

from cryptography.fernet import Fernet, InvalidToken
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memory_app.distill.llm.backend import Settings
from memory_app.distill.llm.configuration import with_limits
from memory_app.distill.llm.errors import Misconfigured
from memory_app.pipeline.models import ModelChoice
from memory_app.teams.models import User


@dataclass(frozen=True)
class Provider:
    label: str
    backend: str
    model: str  # the one that the form starts with
    url: str = ""
    needs_key: bool = False
    own_address: bool = False  # the admin may change `url`
    program: str = ""  # an agent's command, which runs on somebody's personal plan
    advice: str = ""

    @property
    def is_available(self) -> bool:
        """Looks for the program, and does not run it."""
        return not self.program or bool(shutil.which(self.program))

    def settings(self, model: str, url: str, api_key: str) -> Settings:
        return with_limits(Settings(self.backend, model, url, api_key))


PROVIDERS = {
    "anthropic": Provider("Anthropic", "anthropic", "claude-sonnet-5-6", needs_key=True),
    "openai": Provider("OpenAI", "openai", "gpt-6.1-terra", needs_key=True),
    "openrouter": Provider(
        "OpenRouter",
        "openai",
        "anthropic/claude-sonnet-5.6",
        "https://openrouter.ai/api/v1",
        needs_key=True,
    ),
    "ollama": Provider(
        "Ollama",
        "openai",
        "gpt-oss:20b",
        "http://localhost:11434/v1",
        own_address=True,
        advice="Pull the model first, and start Ollama with OLLAMA_CONTEXT_LENGTH=32768: "
        "its default context is too small for a session.",
    ),
    "compatible": Provider(
        "Another address",
        "openai",
        "",
        own_address=True,
        advice="Any server that speaks OpenAI’s Chat Completions, such as vLLM, llama.cpp or "
        "LiteLLM. Its address usually ends in /v1.",
    ),
    "claude-cli": Provider("Claude Code", "claude-cli", "sonnet", program="claude"),
    "codex-cli": Provider("Codex", "codex-cli", "gpt-6.1-terra", program="codex"),
}


def stored_choice() -> ModelChoice | None:
    return ModelChoice.objects.select_related("chosen_by").first()


def store_choice(provider: str, settings: Settings, admin: User) -> None:
    key = _cipher().encrypt(settings.api_key.encode()).decode() if settings.api_key else ""
    fields = {"provider": provider, "model": settings.model, "url": settings.url}
    ModelChoice.objects.update_or_create(
        defaults=fields | {"encrypted_key": key, "chosen_by": admin, "chosen_at": timezone.now()}
    )


def settings_of(choice: ModelChoice) -> Settings:
    """Raises Misconfigured."""
    try:
        key = _cipher().decrypt(choice.encrypted_key).decode() if choice.encrypted_key else ""
    except InvalidToken:
        raise Misconfigured(
            "The server's secret key has changed, so the stored API key cannot be read. "
            "Enter it again on the model's set-up page."
        ) from None
    return PROVIDERS[choice.provider].settings(choice.model, choice.url, key)


def _cipher() -> Fernet:
    """From the server's secret key, which is in neither the database nor its backups."""
    secret = salted_hmac("memory_app.model-key", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(secret))
