import runpy
import threading

import pytest
import requests
from django.test import Client

from memory_app.teams.invitations import invite
from memory_app.teams.models import User
from tests.accounts.provider import CLIENT_ID, CLIENT_SECRET, Provider
from tests.teams.conftest import who, with_password

pytestmark = pytest.mark.django_db
START = "/accounts/oidc/"


@pytest.fixture
def configure(settings, monkeypatch):
    """Through the environment, as an operator does."""

    def configure(issuer):
        monkeypatch.setenv("MEMORY_OIDC_ISSUER", issuer)
        monkeypatch.setenv("MEMORY_OIDC_CLIENT_ID", CLIENT_ID)
        monkeypatch.setenv("MEMORY_OIDC_CLIENT_SECRET", CLIENT_SECRET)
        monkeypatch.setenv("MEMORY_OIDC_NAME", "Acme ID")
        read = runpy.run_path(settings.PACKAGE / "settings.py")
        settings.SOCIALACCOUNT_PROVIDERS = read["SOCIALACCOUNT_PROVIDERS"]

    return configure


@pytest.fixture
def provider(configure):
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01]).start()
        configure(provider.url + "/")
        yield provider
        provider.shutdown()


def visit_provider(client, **form):
    onward = client.post(START, form).context["onward"]
    return requests.get(onward, allow_redirects=False, timeout=10).headers["Location"]


def sign_in(client, **form):
    return client.get(visit_provider(client, **form), follow=True)


def test_without_a_provider_there_is_only_the_password_form(client):
    assert START not in client.get("/accounts/login/").text
    assert client.post(START).status_code == 404


def test_signing_in_gives_an_account_and_nothing_else(provider, project, client):
    provider.claims |= {"email": "ann@example.com", "email_verified": True}
    assert "Continue with Acme ID" in client.get("/accounts/login/").text
    sign_in(client)
    user = User.objects.get(pk=who(client))
    assert (user.username, str(user), user.email) == ("ann", "Ann Example", "ann@example.com")
    assert (user.has_password, user.is_superuser, user.memberships.count()) == (False, False, 0)
    assert client.get("/p/shop/settings/").status_code == 404
    assert client.get("/projects/new/").status_code == 403
    assert "no password here" in client.get("/accounts/password/").text


def test_the_subject_is_the_person_whatever_their_name_becomes(provider, client):
    sign_in(Client())
    provider.claims["preferred_username"] = "annie"
    sign_in(client)
    assert who(client) == User.objects.get().pk


def test_another_issuers_subject_is_another_person(provider, configure):
    sign_in(Client())
    configure(provider.url.replace("127.0.0.1", "localhost"))
    sign_in(Client())
    assert User.objects.count() == 2


@pytest.mark.parametrize("verified", [False, True])
def test_a_shared_name_and_address_take_over_nothing(provider, lead, client, verified):
    lead.email = "lead@example.com"
    with_password(lead)
    provider.claims |= {
        "preferred_username": "Lead",
        "email": lead.email,
        "email_verified": verified,
    }
    sign_in(client)
    newcomer = User.objects.exclude(pk=lead.pk).get(pk=who(client))
    assert newcomer.username.lower() != "lead"
    assert bool(newcomer.email) == verified
    assert User.objects.get(pk=lead.pk).has_password


def test_a_signed_in_user_links_their_account(provider, lead, signed_in, client):
    assert "You can sign in with Acme ID" in sign_in(signed_in(lead), process="connect").text
    sign_in(client)
    assert who(client) == lead.pk


def test_an_identity_is_linked_to_one_account(provider, lead, signed_in):
    sign_in(Client())
    assert "different account" in sign_in(signed_in(lead), process="connect").text
    assert not lead.socialaccount_set.exists()


def test_an_invitation_survives_the_round_trip(provider, project, lead, client):
    link = invite(lead, "Ann", "developer", [project])
    assert f'name="next" value="{link}"' in client.get(link).text
    assert "Accept as ann" in sign_in(client, next=link).text
    client.post(link)
    assert project.memberships.get(user=who(client)).role == "developer"


@pytest.mark.parametrize("claims", [{"aud": "another-app"}, {"iss": "elsewhere"}, {"exp": 1}])
def test_a_token_that_is_not_for_us_signs_nobody_in(provider, client, claims):
    provider.claims |= claims
    assert "not completed" in sign_in(client).text
    assert not User.objects.exists()


def test_an_answer_for_another_browser_signs_nobody_in(provider, client):
    assert "not completed" in client.get(visit_provider(Client()), follow=True).text
    assert who(client) is None


def test_a_disabled_account_stays_out(provider, client):
    sign_in(Client())
    User.objects.update(is_active=False)
    assert "disabled" in sign_in(client).text
    assert who(client) is None


def test_a_broken_provider_is_explained(provider, configure, client):
    configure(provider.url + "/missing")
    assert "did not answer" in client.post(START, follow=True).text


@pytest.mark.browser
def test_a_browser_makes_the_round_trip_under_the_policy(live_server, provider, page):
    page.goto(live_server.url + "/accounts/login/?next=/accounts/profile/")
    page.get_by_role("button", name="Continue with Acme ID").click()
    page.get_by_text("You can sign in with Acme ID").wait_for()
    assert User.objects.get().username == "ann"


def test_an_address_counts_where_the_provider_never_says_verified(provider, client, db):
    provider.claims |= {"email": "ann@example.com"}
    sign_in(client)
    assert User.objects.get(pk=who(client)).email == "ann@example.com"
