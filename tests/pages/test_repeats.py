"""A form sent twice does its work once, and the second answer is the first."""

import copy
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.utils import timezone

from memory_app.capture.models import Session
from memory_app.notes.models import Note
from memory_app.teams import invitations
from memory_app.teams.models import Invitation, Project, Token, User
from review.operations.tasks import tidy
from review.pages import repeats
from review.pages.models import Submission
from tests.teams.conftest import shown_once

NEW_NOTE, TOKENS = "/p/shop/notes/new/", "/accounts/tokens/"
PASSWORDS = {"password1": "a long passphrase", "password2": "a long passphrase"}


def browser_of(user=None):
    browser = Client(enforce_csrf_checks=True)
    if user:
        browser.force_login(user)
    return browser


def drawn(browser, page, **typed):
    """What the browser would send from a form on this page."""
    hidden = re.findall(
        r'name="(csrfmiddlewaretoken|form_id)" value="(.+?)"', browser.get(page).text
    )
    return dict(hidden) | typed


def twice(browser, address, form):
    """The page that the person sees after a double click, which is the second answer."""
    browser.post(address, form)
    return browser.post(address, form, follow=True)


def test_publishing_twice_writes_one_note(lead):
    browser = browser_of(lead)
    page = twice(browser, NEW_NOTE, drawn(browser, NEW_NOTE, statement="Prices are in cents."))
    assert page.redirect_chain == [(Note.objects.get().get_absolute_url(), 302)]
    assert page.text.count("Published.") == 1


@pytest.mark.django_db(transaction=True)
def test_a_repeat_that_arrives_during_the_first_waits_for_its_answer(lead):
    browser = browser_of(lead)
    form = drawn(browser, TOKENS, name="Laptop")

    def send(_):
        tab = browser_of()
        tab.cookies = copy.deepcopy(browser.cookies)
        try:
            return shown_once(tab.post(TOKENS, form))
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(send, range(3)))) == 1
    assert Token.objects.count() == 1


def test_creating_a_project_twice_shows_the_project(lead):
    browser = browser_of(lead)
    page = twice(browser, "/projects/new/", drawn(browser, "/projects/new/", slug="web"))
    assert "Created web." in page.text
    assert Project.objects.filter(slug="web").count() == 1


@pytest.mark.parametrize("got_the_first_cookies", [True, False])
def test_creating_an_account_twice_welcomes_and_signs_in(project, lead, got_the_first_cookies):
    link, browser = invitations.invite(lead, "Ada", "developer", [project]), browser_of()
    form = drawn(browser, link, username="ada", **PASSWORDS)
    before = copy.deepcopy(browser.cookies)
    browser.post(link, form)
    if not got_the_first_cookies:
        browser.cookies = before
    page = browser.post(link, form, follow=True)
    assert "Welcome to shop." in page.text
    assert page.wsgi_request.user == User.objects.get(username="ada")


def test_accepting_an_invitation_twice_welcomes(project, lead, outsider):
    link, browser = invitations.invite(lead, "Ada", "developer", [project]), browser_of(outsider)
    assert "Welcome to shop." in twice(browser, link, drawn(browser, link)).text


def test_erasing_a_session_twice_says_that_it_is_erased(developer, with_token):
    events = [{"id": "1", "role": "human", "text": "Hello"}]
    upload = {"agent": "codex", "id": "one", "events": events}
    with_token(developer).post("/api/v1/projects/shop/sessions", upload, "application/json")
    browser, page = browser_of(developer), f"/p/shop/sessions/{Session.objects.get().public_id}/"
    assert "The session is erased." in twice(browser, f"{page}delete/", drawn(browser, page)).text


def test_a_reload_makes_no_second_invitation(lead):
    browser = browser_of(lead)
    form = drawn(browser, "/invite/", invitee="Ada", role="developer", projects="shop")
    assert len({shown_once(browser.post("/invite/", form)) for _ in range(2)}) == 1
    assert Invitation.objects.count() == 1


def test_a_token_is_repeated_to_its_own_sign_in_alone_and_is_not_stored(lead):
    browser = browser_of(lead)
    form = drawn(browser, TOKENS, name="Laptop")
    secret = shown_once(browser.post(TOKENS, form))
    assert secret.encode() not in bytes(Submission.objects.get().answer)
    browser.post("/accounts/logout/", form)
    assert browser.post(TOKENS, form).url.startswith("/accounts/login/")
    assert Token.objects.count() == 1


def test_other_values_a_new_form_or_a_script_are_no_repeat(lead):
    browser = browser_of(lead)
    form = drawn(browser, TOKENS, name="Laptop")
    script = {"name": "Laptop", "csrfmiddlewaretoken": form["csrfmiddlewaretoken"]}
    posts = [form, form | {"name": "CI"}, drawn(browser, TOKENS, name="Laptop"), script, script]
    assert len({shown_once(browser.post(TOKENS, post)) for post in posts}) == 5


def test_a_refused_form_can_be_sent_again(lead):
    browser = browser_of(lead)
    form = drawn(browser, "/projects/new/", slug="web")
    taken = Project.objects.create(slug="web")
    assert browser.post("/projects/new/", form).status_code == 422
    taken.delete()
    assert browser.post("/projects/new/", form).status_code == 302


def test_a_form_sent_after_the_sign_in_expired_works_after_signing_in(lead):
    browser = browser_of(lead)
    form = drawn(browser, TOKENS, name="Laptop")
    browser.session.flush()
    assert browser.post(TOKENS, form).url.startswith("/accounts/login/")
    browser.force_login(lead)
    assert shown_once(browser.post(TOKENS, form))
    assert shown_once(browser.post(TOKENS, form))
    assert Token.objects.count() == 1


def test_going_back_much_later_says_that_nothing_was_done(lead):
    browser = browser_of(lead)
    form = drawn(browser, NEW_NOTE, statement="Prices are in cents.")
    browser.post(NEW_NOTE, form, follow=True)
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        page = browser.post(NEW_NOTE, form, follow=True)
    assert "You had sent that already" in page.text
    assert "Published." not in page.text
    assert Note.objects.count() == 1


def test_a_post_whose_process_died_is_taken_over_and_old_ones_are_forgotten(lead, monkeypatch):
    browser = browser_of(lead)
    form = drawn(browser, TOKENS, name="Laptop")
    browser.post(TOKENS, form)
    Submission.objects.update(answer=None)
    with monkeypatch.context() as patched:
        patched.setattr(repeats, "LONGEST_WAIT_SECONDS", 0)
        assert browser.post(TOKENS, form).status_code == 503
    Submission.objects.update(at=timezone.now() - timedelta(hours=1))
    assert browser.post(TOKENS, form).status_code == 200
    Submission.objects.update(at=timezone.now() - timedelta(days=15))
    tidy()
    assert not Submission.objects.exists()
