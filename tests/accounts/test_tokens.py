from django.test import Client

from memory_app.teams.models import Project, Token
from tests.teams.conftest import shown_once

TOKENS = "/accounts/tokens/"


def test_a_token_is_shown_once_and_works_until_revoked(developer, signed_in):
    browser = signed_in(developer)
    made = browser.post(TOKENS, {"name": "Laptop", "days": 30})
    assert "no-store" in made["Cache-Control"]
    secret = shown_once(made)
    assert secret not in browser.get(TOKENS).text
    agent = Client(headers={"Authorization": f"Bearer {secret}"})
    assert agent.get("/api/v1/me").status_code == 200
    assert "last used" in browser.get(TOKENS).text
    token = Token.objects.get()
    assert round((token.expires_at - token.created_at).total_seconds() / 86400) == 30
    browser.post(f"{TOKENS}{token.pk}/revoke/")
    assert agent.get("/api/v1/me").status_code == 401


def test_a_token_for_ci_only_reads_one_project(developer, join, signed_in):
    join("developer", to=Project.objects.create(slug="web"))
    made = signed_in(developer).post(TOKENS, {"name": "CI", "scope": "read", "project": "shop"})
    agent = Client(headers={"Authorization": f"Bearer {shown_once(made)}"})
    proposal = {"statement": "Use pnpm, not npm.", "kind": "decision"}
    answers = [
        agent.get("/api/v1/projects/shop/memory"),
        agent.get("/api/v1/projects/web/memory"),
        agent.post("/api/v1/projects/shop/candidates", proposal, "application/json"),
    ]
    assert [answer.status_code for answer in answers] == [200, 404, 403]


def test_tokens_are_ones_own(lead, developer, outsider, signed_in, with_token):
    with_token(developer)
    assert signed_in(lead).post(f"{TOKENS}{Token.objects.get().pk}/revoke/").status_code == 404
    assert signed_in(outsider).post(TOKENS, {"name": "CI", "project": "shop"}).status_code == 422


def test_a_token_opens_no_page(lead, with_token):
    assert with_token(lead).post(TOKENS, {"name": "More"}).url.startswith("/accounts/login/")
