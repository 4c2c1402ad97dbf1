"""Who an OpenID Connect sign-in is: the issuer and its subject, never a name or an address."""

import hashlib
import logging
from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from memory_app.text.strings import one_line

logger = logging.getLogger(__name__)


def refusal(request: HttpRequest, why: str) -> HttpResponse:
    messages.error(request, why)
    return redirect("profile" if request.user.is_authenticated else "login")


class Adapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: Any) -> Any:
        # After a change of provider, its subject "7" must not become the old provider's "7".
        issuer = self.get_app(request, sociallogin.account.provider).settings["server_url"]
        identity = f"{issuer} {sociallogin.account.uid}"
        sociallogin.account.uid = hashlib.sha256(identity.encode()).hexdigest()
        plain = {name: one_line(value) for name, value in data.items() if isinstance(value, str)}
        return super().populate_user(request, sociallogin, plain)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if not sociallogin.user.is_active:
            raise ImmediateHttpResponse(refusal(request, "This account is disabled."))
        if not sociallogin.is_existing:
            addresses = [each.email for each in sociallogin.email_addresses]
            is_usable = addresses and not _called_unverified(sociallogin)
            sociallogin.user.email = addresses[0] if is_usable else ""
            sociallogin.email_addresses = []  # or allauth would look for their other holders

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any, exception: Any, **context: Any
    ) -> None:
        logger.warning("A sign-in through the identity provider failed: %s", exception or error)
        raise ImmediateHttpResponse(refusal(request, "That sign-in was not completed. Try again."))

    def get_connect_redirect_url(self, request: HttpRequest, socialaccount: Any) -> str:
        return reverse("profile")


def _called_unverified(sociallogin: SocialLogin) -> bool:
    """Entra ID sends no `email_verified` at all. An address signs nobody in, so that is enough."""
    answers = sociallogin.account.extra_data.values()  # the ID token and the user info
    said = [answer.get("email_verified", True) for answer in answers if isinstance(answer, dict)]
    return any(str(verified).lower() != "true" for verified in said)
