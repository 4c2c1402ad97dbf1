"""Environment variables that are easy to get wrong. An error names the variable."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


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
