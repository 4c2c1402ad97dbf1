"""Every page that links lead to, full and empty: axe-core in both themes, and a phone's width.

SCREENSHOTS=FOLDER also saves a picture of each.
"""

import os
import re
import subprocess
from collections import Counter, deque
from html import unescape
from pathlib import Path
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

import pytest
from django.urls import resolve

from memory_app.notes.models import Note
from memory_app.teams.invitations import first_admin_link
from memory_app.teams.models import User
from review.actions import notes
from review.demo import load_demo
from review.demo.story import LEAD

pytestmark = pytest.mark.browser

AXE_VERSION = "4.14.1"
LINK = re.compile(r'<a [^>]*href="([/?][^"]*)"')
# Cards and findings look different for each kind.
SAMPLES = {"candidate": 10, "finding": 13, "note": 3}
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1360, "height": 860}
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .map((found) => `${found.id} at ${found.nodes[0].target}`)"""

SCROLLS_SIDEWAYS = """() => [...document.querySelectorAll("html, .table-wrap")]
    .some((each) => each.scrollWidth > each.clientWidth)"""
# Links within a sentence are exempt. A checkbox or radio button is pressed by its label.
SMALL_TARGETS = """() => [...document.querySelectorAll(
    "button, .button, summary, nav a, select, textarea, input:not(.visually-hidden)")]
    .map((each) => each.matches("[type=checkbox], [type=radio]") && each.labels[0] || each)
    .filter((each) => each.checkVisibility() && each.getBoundingClientRect().height < 43.9)
    .map((each) => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="session")
def axe():
    folder = Path(__file__).parents[2] / ".cache" / f"axe-{AXE_VERSION}"
    script = folder / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        options = ["--prefix", folder, "--no-save", "--no-package-lock", "--no-audit"]
        subprocess.run(["npm", "install", *options, f"axe-core@{AXE_VERSION}"], check=True)
    return script.read_text(encoding="utf-8")


def crawl(client, *starts):
    """{label: address} for a few pages of each route and tab."""
    waiting, seen, taken, pages = deque(starts), set(starts), Counter(), {}
    while waiting:
        parts = urlsplit(url := waiting.popleft())
        route = resolve(parts.path)
        name = route.url_name or route.func.__name__
        kind = "-".join([name, *parse_qs(parts.query).get("tab", [])])
        if taken[kind] >= SAMPLES.get(kind, 1):
            continue
        response = client.get(url, follow=True)
        assert response.status_code == 200, url
        if "text/html" not in response["Content-Type"]:
            continue
        taken[kind] += 1
        pages[f"{kind}-{taken[kind]}"] = url
        for link in LINK.findall(response.text):
            link = urldefrag(urljoin(url, unescape(link))).url.removesuffix("?inbox=1")
            if link not in seen and not link.startswith("/api/"):
                seen.add(link)
                waiting.append(link)
    return pages


@pytest.fixture
def faults_on(live_server, axe, request):
    def faults_on(page, pages):
        page.add_init_script(axe)
        faults = []
        for label, url in pages.items():
            page.goto(live_server.url + url)
            for theme, size in (("light", DESKTOP), ("dark", PHONE)):
                page.emulate_media(color_scheme=theme)
                page.set_viewport_size(size)
                faults += [f"{url} ({theme}): {fault}" for fault in page.evaluate(SERIOUS)]
                if page.evaluate(SCROLLS_SIDEWAYS):
                    faults.append(f"{url} is wider than {size['width']} px")
                if size == PHONE:
                    faults += [f"{url}: under 44 px: {tag}" for tag in page.evaluate(SMALL_TARGETS)]
                if folder := os.environ.get("SCREENSHOTS"):
                    name = f"{request.node.name}/{label}-{theme}.png"
                    page.screenshot(path=Path(folder, name), full_page=True)
        return faults

    return faults_on


def test_full(page_of, client, with_token, faults_on):
    load_demo()
    User.objects.filter(username=LEAD).update(is_superuser=True)
    lead = User.objects.get(username=LEAD)
    with_token(lead).get("/api/v1/projects/demo-shop/memory", {"session": "one", "agent": "codex"})
    page = page_of(lead)
    client.post("/p/demo-warehouse/grooming/start/")
    note = Note.objects.filter(project__slug="demo-warehouse", status="active").earliest("pk")
    client.post(f"{note.get_absolute_url()}route/", {"version": note.version, "to": "line"})
    handoff = {"kind": "handoff", "developer": lead, "handoff": {"open_items": ["Test it."]}}
    notes.write(note.project, lead, {"statement": "Add returns."} | handoff)

    starts = ["grooming", "insights", "log", "references", "open-items", "handoffs"]
    pages = crawl(
        client,
        "/p/demo-shop/queue/",
        "/p/demo-shop/search/?q=pnpm",
        *(f"/p/demo-warehouse/{name}/" for name in starts),
    )

    reached = {label.rpartition("-")[0] for label in pages}
    assert {"candidate", "finding", "grooming-session", "note", "open-item", "receipt"} <= reached
    assert faults_on(page, pages) == []


def test_empty(page_of, client, lead, faults_on):
    page = page_of(lead)
    pages = crawl(client, "/inbox/")
    assert {"queue-1", "notes-archive-1", "insights-1", "connect-1"} <= pages.keys()
    assert faults_on(page, pages) == []


def test_signed_out(page, client, faults_on):
    pages = crawl(client, "/accounts/login/", first_admin_link()) | {"not-found": "/nowhere/"}
    assert faults_on(page, pages) == []


def test_the_check_sees_a_fault(page, live_server, axe):
    page.goto(f"{live_server.url}/accounts/login/")
    page.evaluate(axe)
    page.evaluate("document.querySelector('label').remove()")
    assert any(fault.startswith("label") for fault in page.evaluate(SERIOUS))
