"""The whole loop, as a team goes through it, against whatever processes a test has started."""

import html
import json
import re
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from benchmarks.services import wait_for
from tests.transcripts import samples

PASSWORD = "correct-" + "horse-battery"
# A word of each agent's rule that survives rewording.
RULES = {
    "cents": "Remember that money is always stored as integer cents.",
    "pnpm": "Remember that we always install packages with pnpm.",
    "Lisbon": "Remember that the staging cluster runs in Lisbon.",
}


def write_transcripts(folder):
    first, second, third = RULES.values()
    typed = samples.codex_item("UserMessage", content=samples.text(second))
    files = {
        "claude.jsonl": [samples.claude("user", "u1", first)],
        "codex.jsonl": [samples.codex_header(), typed],
        "gemini.jsonl": [samples.GEMINI_HEADER, samples.gemini("user", "m1", third)],
    }
    folder.mkdir()
    for name, records in files.items():
        (folder / name).write_bytes(samples.encode(records))
    return folder


class Team:
    """Ada leads a new project. She uses its pages without JavaScript, and its API."""

    def __init__(self, product, slug="shop"):
        self.product, self.slug = product, slug
        product.run("add-project", slug)
        add_ada = ("add-member", slug, "ada", "--role", "lead", "--password-stdin")
        product.run(*add_ada, stdin=PASSWORD)
        self.token = product.run("add-token", "ada")
        self._browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
        self.submit("/accounts/login/", username="ada", password=PASSWORD)

    def page(self, path, data=None, **headers):
        request = Request(self.product.url + path, data, headers)
        with self._browser.open(request, timeout=60) as response:
            return response.read().decode()

    def submit(self, path, verb="", **fields):
        """Post the page's form with its hidden fields."""
        forms = re.findall(r'<form [^>]*?method="post".*?</form>', self.page(path), re.DOTALL)
        form = next(form for form in forms if not verb or f'action="{path}{verb}' in form)
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        values = {name: html.unescape(value) for name, value in hidden} | fields
        return self.page(path + verb, urlencode(values).encode())

    def api(self, route, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body and json.dumps(body).encode()
        return self.page(f"/api/v1/projects/{self.slug}/{route}", data, **headers)

    def upload(self, words, *, ended):
        events = [{"id": "1", "role": "human", "text": words}]
        self.api("sessions", {"agent": "codex", "id": words, "ended": ended, "events": events})

    def candidate_about(self, word):
        def found():
            cards = json.loads(self.api("candidates"))["items"]
            return next((card for card in cards if word in card["statement"]), None)

        return wait_for(found, f"a candidate about {word}")

    def approve(self, candidate):
        self.submit(f"/p/{self.slug}/candidates/{candidate['id']}/", "approve/")


def run_the_loop(team):
    folder = write_transcripts(team.product.folder / "transcripts")
    team.product.run("ingest", "shop", folder, "--user", "ada")
    cards = {word: team.candidate_about(word) for word in RULES}
    for word, card in cards.items():
        assert card["evidence"][0]["quote"] in RULES[word]
    assert "cents" not in team.api("memory")

    team.approve(cards["cents"])
    memory = team.api("memory")
    (note,) = re.findall(r"^- \[(n-\w{8})\] .*cents", memory, re.MULTILINE)
    assert "pnpm" not in memory

    team.submit(f"/p/shop/notes/{note}/", "archive/")
    assert "cents" not in team.api("memory")

    # Nothing announces that a session has gone idle: only beat's sweep can find this one.
    team.upload("Remember that invoices are numbered per country.", ended=False)
    team.candidate_about("country")
