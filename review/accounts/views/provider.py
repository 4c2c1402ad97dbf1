"""Signing in through an OpenID Connect provider. We use just two of allauth's views."""

import logging

from allauth.socialaccount.providers.openid_connect import views as oidc
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from memory_app.teams.oidc import refusal
from review.pages.repeats import repeatable

logger = logging.getLogger(__name__)


@repeatable  # each visit to the provider needs a fresh state
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        onward = oidc.login(request, provider_id)["Location"]
    except (OSError, KeyError) as error:
        logger.warning("Cannot read the identity provider's configuration: %r", error)
        return refusal(request, "The sign-in service did not answer. Try again later.")
    # The content security policy lets no form end on another site, even by a redirect.
    response = render(request, "accounts/onward.html", {"onward": onward})
    response["Refresh"] = f"0; url={onward}"
    return response


@require_safe
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = oidc.callback(request, provider_id)
    except (OSError, KeyError) as error:
        logger.warning("Cannot read the identity provider's answer: %r", error)
        return refusal(request, "The sign-in service did not answer. Try again later.")
    return response
