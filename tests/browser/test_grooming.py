import pytest

from memory_app.teams.models import Project, User
from review.demo import load_demo
from tests.browser.test_desk import until_next

pytestmark = pytest.mark.browser


def test_a_grooming_session_by_keyboard_alone(live_server, page_of):
    lead = User.objects.create_superuser("admin")
    load_demo()
    project = Project.objects.get(slug="demo-warehouse")
    page = page_of(lead)
    page.goto(f"{live_server.url}/p/{project.slug}/grooming/")
    page.keyboard.press("g")
    page.wait_for_url("**/f-*/")
    loads = []
    page.on("load", loads.append)

    first = page.url
    until_next(page, "a")
    until_next(page, "u")
    assert page.url == first
    until_next(page, "p")
    assert page.locator("#report").inner_text().startswith("Paused")
    until_next(page, "p")
    assert page.url == first

    for _ in range(project.findings.count()):
        if page.locator("#report").count():
            break
        kind = page.locator("#finding-kind").inner_text()
        if kind.startswith("Vague"):
            page.keyboard.press("e")
            page.keyboard.press("Control+a")
            page.keyboard.type("Keep functions under 40 lines.")
            until_next(page, "Control+Enter")
        elif kind.startswith("Contradiction"):
            page.keyboard.press("r")
            page.keyboard.type("They are about different carriers.")
            until_next(page, "Enter")
        else:
            until_next(page, "z" if kind.startswith("Long-lived") else "a")
    until_next(page, "f")

    session = project.grooming_sessions.get()
    assert f"{session.tokens_before} → {session.tokens_after}" in page.inner_text("#desk")
    assert session.tokens_after < session.tokens_before
    assert [finding.kind for finding in project.findings.open()] == ["long_lived"]
    assert project.notes.filter(revision__statement="Keep functions under 40 lines.").exists()
    assert loads == []
