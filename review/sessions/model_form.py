"""The form that chooses a model from one provider."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from memory_app.distill.llm.backend import Settings
from memory_app.distill.llm.configuration import is_address
from memory_app.distill.llm.errors import Misconfigured
from memory_app.pipeline.providers import PROVIDERS, settings_of, stored_choice


class ModelChoiceForm(forms.Form):
    url = forms.CharField(label="Address", max_length=500)
    model = forms.CharField(max_length=200)
    api_key = forms.CharField(
        label="API key",
        required=False,
        max_length=2000,
        widget=forms.PasswordInput(attrs={"autocomplete": "off"}),
    )

    def __init__(self, name: str, data: QueryDict | None) -> None:
        self.provider = provider = PROVIDERS[name]
        choice = stored_choice()
        self._stored = choice if choice and choice.provider == name else None
        start = self._stored or provider
        super().__init__(data, initial={"model": start.model, "url": start.url})
        self.fields["api_key"].help_text = self._about_the_key()
        if not provider.own_address:
            del self.fields["url"]
        if provider.program:
            del self.fields["api_key"]

    def _about_the_key(self) -> str:
        if self._stored and self._stored.encrypted_key:
            return "A key is stored. Leave this empty to keep it. A new address clears it."
        optional = "" if self.provider.needs_key else "Only if your server asks for one. "
        return f"{optional}It is stored encrypted, and never shown again."

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"].rstrip("/").removesuffix("/chat/completions")
        if not is_address(url):
            raise ValidationError("Give an address such as http://localhost:11434/v1.")
        if urlsplit(url).password or urlsplit(url).query:
            raise ValidationError("Leave passwords and parameters out: the address is no secret.")
        return url

    def clean_api_key(self) -> str:
        key: str = self.cleaned_data["api_key"]
        if not (key.isascii() and key.isprintable()):
            raise ValidationError("That holds a character that no key has. Paste it again.")
        return key

    def clean(self) -> dict[str, Any]:
        cleaned = {"url": self.provider.url, "api_key": ""} | self.cleaned_data
        if self.errors:
            return cleaned
        cleaned["api_key"] = cleaned["api_key"] or self._stored_key(cleaned["url"])
        if self.provider.needs_key and not cleaned["api_key"]:
            raise ValidationError({"api_key": f"Paste your {self.provider.label} key."})
        return cleaned

    def _stored_key(self, url: str) -> str:
        """Never for another address, or whoever may use this page could have it sent to them."""
        if self._stored and self._stored.url == url:
            with suppress(Misconfigured):
                return settings_of(self._stored).api_key
        return ""

    def settings(self) -> Settings:
        return self.provider.settings(**self.cleaned_data)
