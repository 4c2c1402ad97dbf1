import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import time_machine
from django.core.exceptions import ImproperlyConfigured

from memory_app.environment import hour, price, webhook
from memory_app.notes.marks import mark
from memory_app.teams.models import User
from review.actions import candidates
from review.grooming.findings import catch_up
from review.insights.tasks import digest


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(datetime(2030, 3, 4, 9, 30, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def channel(settings):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.messages.append(message)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status = [], 200
        settings.MEMORY_DIGEST_WEBHOOK_URL = f"http://127.0.0.1:{server.server_port}/hook/hush"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def mail(settings, lead, developer, mailoutbox):
    settings.MEMORY_SENDS_EMAIL = True
    for user in (lead, developer):
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@example.com")
    return mailoutbox


def test_it_is_sent_once_a_day_from_the_set_hour(clock, channel, mail, propose, settings):
    propose("Logs are JSON lines.")
    settings.MEMORY_DIGEST_HOUR = 10
    counts = []
    for hours in (0, 1, 0, 5, 20):
        clock.shift(timedelta(hours=hours))
        digest()
        counts.append((len(channel.messages), len(mail)))
    assert counts == [(0, 0), (1, 1), (1, 1), (1, 1), (2, 2)]
    assert "lead: 1 card (waiting up to 1 day)" in channel.messages[1]["text"]
    assert "/p/shop/queue/" in mail[0].body


def test_it_is_silent_when_nothing_waits(channel, mail, propose, lead):
    candidates.snooze(propose("Logs are JSON lines."), lead)
    candidates.reject(propose("Tabs are better."), lead, "Acceptance.")
    digest()
    assert (channel.messages, mail) == ([], [])


def test_an_owner_hears_of_their_own_cards_only(mail, propose, developer):
    propose("Logs are JSON lines.")
    propose("Buttons use the design tokens.").owners.add(developer)
    digest()
    bodies = {message.to[0]: message.body for message in mail}
    assert "2 cards" in bodies["lead@example.com"]
    assert "1 card " in bodies["developer@example.com"]
    assert "Logs are" not in bodies["developer@example.com"]


def test_only_urgent_findings_are_mentioned_day_after_day(clock, project, mail, write):
    write("Write clean code.")
    mark(write("Payments live in `src/pay.py`."), drift="It is missing.")
    catch_up(project)
    digest()
    clock.shift(timedelta(days=1, minutes=1))
    digest()
    assert "2 grooming findings" in mail[0].body
    assert "1 grooming finding\n" in mail[1].body


def test_peoples_text_stays_text(channel, mail, propose, lead):
    User.objects.filter(pk=lead.pk).update(username="<!here> @channel &")
    propose("Use <b> & tell <!channel>.\r\nBcc: someone@example.com")
    digest()
    [message], [letter] = channel.messages, mail
    assert "&lt;!here&gt; ＠channel &amp;" in message["text"]
    assert "Use " not in message["text"]
    assert message["mrkdwn"] is False
    assert letter.subject == "Waiting for you in shop"
    assert letter.recipients() == ["lead@example.com"]
    assert "Use <b> & tell <!channel>." in letter.body


def test_a_failed_post_is_tried_again_without_repeating_the_mail(channel, mail, propose, caplog):
    propose("Logs are JSON lines.")
    channel.status = 503
    digest()
    channel.status = 200
    digest()
    assert (len(channel.messages), len(mail)) == (1, 1)
    assert "503" in caplog.text
    assert "hush" not in caplog.text


@pytest.mark.parametrize(
    ("read", "text"),
    [(webhook, "hooks.example.com/x"), (price, "$3"), (lambda name: hour(name, 9), "24")],
)
def test_a_bad_setting_is_named(monkeypatch, read, text):
    monkeypatch.setenv("MEMORY_SOMETHING", text)
    with pytest.raises(ImproperlyConfigured, match="MEMORY_SOMETHING"):
        read("MEMORY_SOMETHING")
