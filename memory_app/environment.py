"""Environment variables that are easy to get wrong. An error names the variable."""

import os
import re
from decimal import Decimal
from importlib import import_module
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured

_SETTINGS = "DJANGO_SETTINGS_MODULE"
# Celery takes these over its configuration.
_CELERY_OVERRIDES = ("CELERY_BROKER_", "CELERY_RESULT_", "CELERY_LOADER", "CELERY_CONFIG_MODULE")


def ignore_other_projects() -> None:
    """Call it before Django starts. The shell may be set up for another Django or Celery project.

    A settings module stays if it builds on ours.
    """
    for name in [name for name in os.environ if name.startswith(_CELERY_OVERRIDES)]:
        del os.environ[name]
    if not _builds_on_ours(os.environ.get(_SETTINGS, "")):
        os.environ[_SETTINGS] = "memory_app.settings"


def _builds_on_ours(module: str) -> bool:
    try:
        return bool(module) and hasattr(import_module(module), "MEMORY_HOME")
    except ImportError:
        return False


def whole_number(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {text!r}.")
    return int(text)


def choice(name: str, default: str, *others: str) -> str:
    text = os.environ.get(name, "").strip().lower() or default
    if text not in (default, *others):
        raise ImproperlyConfigured(f"{name} must be one of: {', '.join((default, *others))}.")
    return text


def origin(name: str, default: str) -> str:
    parts = urlsplit(os.environ.get(name, "").strip().lower() or default)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise ImproperlyConfigured(
            f"{name} must be an address with no path, such as https://memory.example.com."
        )
    return f"{parts.scheme}://{parts.netloc}"


def price(name: str) -> Decimal:
    text = os.environ.get(name, "").strip() or "0"
    if not re.fullmatch(r"\d*\.?\d+", text):
        raise ImproperlyConfigured(f"{name} must be a number such as 2.50, not {text!r}.")
    return Decimal(text)


def hour(name: str, default: int) -> int:
    if (value := whole_number(name, default)) > 23:
        raise ImproperlyConfigured(f"{name} must be an hour from 0 to 23.")
    return value


def time_zone(name: str) -> str:
    text = os.environ.get(name, "").strip() or "UTC"
    try:
        ZoneInfo(text)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ImproperlyConfigured(
            f"{name} must be a time zone such as Europe/Berlin, not {text!r}."
        ) from None
    return text


def webhook(name: str) -> str:
    """The error does not repeat the address, which is a secret."""
    text = os.environ.get(name, "").strip()
    if text and not re.fullmatch(r"https?://[\w.:\[\]-]+(?:/[!-~]*)?", text):
        raise ImproperlyConfigured(f"{name} must be an http or https address.")
    return text


def redis_url(name: str) -> str:
    """Unless it is told otherwise, Celery accepts any certificate at a rediss:// address."""
    url = os.environ.get(name, "").strip()
    if url.startswith("rediss://") and "ssl_cert_reqs=" not in url:
        return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"
    return url
