import pytest
from django.test import Client

from memory_app.teams import throttle
from memory_app.teams.models import Attempt
from tests.teams.conftest import PASSWORD, at_once, path_in, sign_in, who, with_password

NEW = {"new_password1": "quiet harbour kite", "new_password2": "quiet harbour kite"}


@pytest.fixture
def ann(join):
    user = join("ann")
    user.email = "ann@example.com"
    return with_password(user)


def test_signing_in_returns_to_our_page_only(client, ann):
    assert sign_in(client, "Ann", next="/p/shop/notes/").url == "/p/shop/notes/"
    assert who(client) == ann.pk
    assert sign_in(client, "ann", next="https://example.com/").url == "/"
    client.post("/accounts/logout/")
    assert who(client) is None


@pytest.mark.parametrize("username", ["ann", "nobody"])
def test_five_wrong_passwords_stop_that_address_for_a_while(client, ann, username):
    for _ in range(5):
        assert "do not match" in sign_in(client, username, "wrong").text
    refused = sign_in(client, username.upper())
    assert (refused.status_code, refused["Retry-After"], who(client)) == (429, "900", None)


def test_the_wait_ends_and_other_addresses_never_had_one(client, ann, time_machine):
    for _ in range(40):
        sign_in(client, "ann", "wrong")
    assert sign_in(Client(), "ann", address="127.0.0.2").status_code == 302
    time_machine.move_to(Attempt.objects.latest("at").at + throttle.WINDOW * 1.01)
    assert sign_in(client, "ann").status_code == 302
    assert not Attempt.objects.exists()


def test_one_account_is_limited_across_addresses(client, ann):
    for number in range(throttle.PER_ACCOUNT):
        sign_in(client, "ann", "wrong", f"127.0.1.{number}")
    assert sign_in(client, "ann").status_code == 429


def test_one_address_is_limited_across_accounts(client, ann, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ADDRESS", 3)
    for number in range(3):
        sign_in(client, f"user{number}", "wrong")
    assert sign_in(client, "ann").status_code == 429


def test_parallel_attempts_share_the_limit(transactional_db, rf):
    allowed = at_once(*[lambda: throttle.may_try(rf.post("/"), "ann")] * 12)
    assert sum(allowed) == Attempt.objects.count() <= 5


def test_what_was_typed_is_not_kept(client, db):
    sign_in(client, "typed-in-the-wrong-field", "x")
    assert "typed" not in str(Attempt.objects.values().get())


def test_changing_the_password_signs_out_other_browsers(ann, signed_in):
    here, there = signed_in(ann), signed_in(ann)
    assert here.post("/accounts/password/", {"old_password": "wrong", **NEW}).status_code == 422
    here.post("/accounts/password/", {"old_password": PASSWORD, **NEW})
    assert [each.get("/accounts/tokens/").status_code for each in (here, there)] == [200, 302]
    assert sign_in(there, "ann", NEW["new_password1"]).status_code == 302


def test_a_reset_by_email_uses_the_public_address(client, ann, settings, mailoutbox):
    settings.MEMORY_SENDS_EMAIL, settings.MEMORY_PUBLIC_URL = True, "https://memory.example.com"
    answers = [
        client.post("/accounts/reset/", {"email": address}, follow=True)
        for address in ("nobody@example.com", "ANN@example.com")
    ]
    assert all("a link is on its way" in answer.text for answer in answers)
    (mail,) = mailoutbox
    assert "https://memory.example.com/accounts/reset/" in mail.body
    client.post(client.get(path_in(mail.body)).url, NEW)
    assert who(client) == ann.pk


def test_reset_mail_is_throttled(client, ann, settings, mailoutbox):
    settings.MEMORY_SENDS_EMAIL = True
    for _ in range(7):
        answer = client.post("/accounts/reset/", {"email": ann.email})
    assert len(mailoutbox) == 5
    assert "Too many attempts" in answer.text


def test_without_email_the_reset_page_says_whom_to_ask(client, ann, mailoutbox):
    assert "password-link" in client.post("/accounts/reset/", {"email": ann.email}).text
    assert not mailoutbox


def test_changing_the_address_takes_the_password(ann, signed_in):
    client, form = signed_in(ann), {"first_name": "An\u202en", "email": "new@example.com"}
    assert client.post("/accounts/profile/", form).status_code == 422
    client.post("/accounts/profile/", {**form, "password": PASSWORD})
    ann.refresh_from_db()
    assert (ann.first_name, ann.email) == ("Ann", "new@example.com")


@pytest.mark.parametrize("key", ["AA", "MQ", "OTk5OTk5OTk5OTk5OTk5OTk5OTk5OTk5", "_"])
def test_a_mangled_reset_link_is_explained(client, ann, key):
    assert "no longer works" in client.get(f"/accounts/reset/{key}/a-b/").text
