"""Build the back end that the MEMORY_LLM_ environment variables describe."""

import os
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from memory_app.distill.llm.backend import CHUNK_CHARACTERS, TIMEOUT_SECONDS, Backend, Settings
from memory_app.distill.llm.clis import ClaudeCLI, CodexCLI
from memory_app.distill.llm.errors import Misconfigured

_CLIS: dict[str, type[ClaudeCLI | CodexCLI]] = {"claude-cli": ClaudeCLI, "codex-cli": CodexCLI}
_BACKENDS = ("anthropic", "openai", *_CLIS)


def configured_backend(environ: Mapping[str, str] = os.environ) -> Backend | None:
    """None when no model is configured. Raises Misconfigured, naming the variable at fault."""
    settings = configured_settings(environ)
    return backend_for(settings, environ) if settings else None


def backend_for(settings: Settings, environ: Mapping[str, str] = os.environ) -> Backend:
    # Each SDK takes a second or more to import, which a keyless process should not pay.
    if settings.backend == "anthropic":
        from memory_app.distill.llm.anthropic_api import AnthropicAPI

        return AnthropicAPI(settings)
    if settings.backend == "openai":
        from memory_app.distill.llm.openai_api import OpenAIAPI

        return OpenAIAPI(settings)
    return _CLIS[settings.backend](settings, environ)


def configured_settings(environ: Mapping[str, str] = os.environ) -> Settings | None:
    """The checked settings alone, for start-up checks and pages that should load no SDK."""
    if not set_by_variables(environ):
        return None
    backend, model, url, api_key = _variables(environ)
    settings = with_limits(Settings(backend.lower(), model, url.rstrip("/"), api_key), environ)
    _check(settings)
    return settings


def set_by_variables(environ: Mapping[str, str] = os.environ) -> bool:
    return any(_variables(environ))


def _variables(environ: Mapping[str, str]) -> list[str]:
    names = ("BACKEND", "MODEL", "URL", "API_KEY")
    return [environ.get(f"MEMORY_LLM_{name}", "").strip() for name in names]


def with_limits(settings: Settings, environ: Mapping[str, str] = os.environ) -> Settings:
    """These two variables also apply to a model that was chosen on the set-up page."""
    return replace(
        settings,
        timeout_seconds=_number(environ, "MEMORY_LLM_TIMEOUT_SECONDS", TIMEOUT_SECONDS, least=1),
        chunk_characters=_number(
            environ, "MEMORY_LLM_CHUNK_CHARACTERS", CHUNK_CHARACTERS, least=1000
        ),
    )


def _check(settings: Settings) -> None:
    if settings.backend not in _BACKENDS:
        raise Misconfigured(f"Set MEMORY_LLM_BACKEND to one of: {', '.join(_BACKENDS)}.")
    if not settings.model:
        raise Misconfigured("Set MEMORY_LLM_MODEL to the name of the model.")
    if not settings.api_key and settings.backend == "anthropic":
        raise Misconfigured("Set MEMORY_LLM_API_KEY to your Anthropic key.")
    if not (settings.api_key or settings.url) and settings.backend == "openai":
        raise Misconfigured("Set MEMORY_LLM_API_KEY, or MEMORY_LLM_URL for your own server.")
    if not (settings.api_key.isascii() and settings.api_key.isprintable()):
        raise Misconfigured("MEMORY_LLM_API_KEY holds a character that no key has. Paste it again.")
    if settings.url and not is_address(settings.url):
        raise Misconfigured("MEMORY_LLM_URL must be an address such as http://localhost:11434/v1.")


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _number(environ: Mapping[str, str], name: str, default: int, *, least: int) -> int:
    text = environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or int(text) < least:
        raise Misconfigured(f"{name} must be a whole number, {least} or more, not {text!r}.")
    return int(text)
