"""What a running server sends, as a real SMTP server and a webhook receive it."""

import email.policy
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from benchmarks.services import HOST, free_port, wait_for
from tests.integration.browser import Browser, lead_of
from tests.loop.story import PASSWORD

pytestmark = [
    pytest.mark.services,
    pytest.mark.filterwarnings("ignore:Requiring AUTH while not requiring TLS"),
    pytest.mark.filterwarnings("ignore:Session.login_data is deprecated"),
]
NEW_PASSWORD = "another-" + "long-passphrase"


class Mailbox(list):
    """Only a client that signs in may send, and one address has no mailbox."""

    def authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"memory", b"p@ss"))

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def link(self):
        return re.search(r"http://\S+", self[-1].get_content())[0]


@pytest.fixture
def mailbox(product):
    mailbox, port = Mailbox(), free_port()
    options = {"auth_required": True, "auth_require_tls": False, "ready_timeout": 60}
    server = Controller(mailbox, HOST, port, authenticator=mailbox.authenticate, **options)
    server.start()
    product.environment["EMAIL_URL"] = f"smtp://memory:p%40ss@{HOST}:{port}"
    product.environment["MEMORY_EMAIL_FROM"] = "Team Memory <memory@example.com>"
    yield mailbox
    server.stop()


@pytest.fixture
def channel(product):
    messages = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer((HOST, 0), Handler) as server:
        product.environment["MEMORY_DIGEST_WEBHOOK_URL"] = f"http://{HOST}:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield messages
        server.shutdown()


def test_an_invitation_and_a_password_reset_arrive_and_work(product, mailbox):
    ada, bo = lead_of(product, "shop"), Browser(product)
    invitation = {"role": "developer", "projects": "shop"}
    bounced = ada.submit("/invite/", invitee="nobody@example.com", **invitation)
    assert "could not be sent" in bounced.text
    form = ada.form("/invite/") | invitation | {"invitee": "bo@example.com"}
    for _ in ("sent", "reloaded"):
        ada.post_form("/invite/", form)
    [letter] = mailbox
    assert (letter["From"], letter["To"]) == ("Team Memory <memory@example.com>", "bo@example.com")
    joined = bo.submit(mailbox.link(), username="bo", password1=PASSWORD, password2=PASSWORD)
    assert "Welcome to shop." in joined.text
    bo.submit("/accounts/profile/", email="bo@example.com", password=PASSWORD)

    forgetful, links = Browser(product), []
    for _ in range(2):
        forgetful.submit("/accounts/reset/", email="bo@example.com")
        links.append(mailbox.link())
    assert "new_password1" not in forgetful.open(links[0]).text
    page = forgetful.open(links[1]).url
    forgetful.submit(page, new_password1=NEW_PASSWORD, new_password2=NEW_PASSWORD)

    assert (forgetful.username, bo.username) == ("bo", None)
    assert Browser(product).sign_in("bo", NEW_PASSWORD).url.endswith("/p/shop/notes/")


def test_beat_and_the_worker_send_the_digest_by_mail_and_webhook(product, mailbox, channel):
    product.environment["MEMORY_DIGEST_HOUR"] = "0"
    ada = lead_of(product, "shop")
    ada.submit("/accounts/profile/", email="ada@example.com", password=PASSWORD)
    proposal = {"statement": "Prices are in € cents.", "kind": "fact"}
    token = {"Authorization": f"Bearer {product.run('add-token', 'ada')}"}
    ada.post(f"{product.url}/api/v1/projects/shop/candidates", json=proposal, headers=token)

    product.worker()
    product.beat()

    wait_for(lambda: mailbox and channel, "the digest")
    [letter], [message] = mailbox, channel
    assert (letter["To"], letter["Subject"]) == ("ada@example.com", "Waiting for you in shop")
    assert proposal["statement"] in letter.get_content()
    assert "Prices are in" in ada.open(mailbox.link()).text
    assert "ada: 1 card" in message["text"]
    assert "Prices" not in message["text"]
