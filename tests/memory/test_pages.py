import re

import pytest

from memory_app.recall.models import Receipt
from review.actions import notes
from tests.recall.helpers import CENTS, PNPM, REDIS

MARKUP = "Never emit <script>alert(1)</script> in a template."


@pytest.fixture
def page(signed_in, lead):
    def page(path, user=lead, **query):
        response = signed_in(user).get(f"/p/shop/{path}", query)
        assert response.status_code == 200
        return response.content.decode()

    return page


def test_every_page_escapes_notes_and_is_closed_to_outsiders(
    write, pull, page, signed_in, viewer, outsider
):
    note = write(MARKUP)
    pull(session="s1")
    for path in [
        "memory/",
        "memory/diff/",
        "memory/preview/",
        f"memory/receipts/{Receipt.objects.get().pk}/",
        f"notes/{note}/exposure/",
        "search/",
    ]:
        html = page(path, viewer, q="template")
        assert "&lt;script&gt;alert" in html
        assert "<script>alert" not in html
        assert signed_in(outsider).get(f"/p/shop/{path}").status_code == 404
        assert signed_in(viewer).post(f"/p/shop/{path}").status_code == 405


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("memory/", "No notes yet"),
        ("memory/diff/", "The file is the same"),
        ("memory/preview/", "0 notes sent"),
        ("memory/receipts/", "No receipts"),
        ("search/", "What has the team learned?"),
    ],
)
def test_an_empty_project_says_so(page, path, words):
    assert words in page(path)


def test_an_earlier_version_shows_its_notes_and_offers_leads_a_roll_back(
    write, lead, developer, page
):
    notes.archive(write(PNPM), lead)
    assert PNPM not in page("memory/")
    assert PNPM in page("memory/", version=1)
    assert "roll-back/1/" in page("memory/", version=1)
    assert "roll-back" not in page("memory/", developer, version=1)
    assert "The versions so far are 0 to 2." in page("memory/", version=9)


def test_the_diff_also_shows_changes_outside_the_file(write, lead, page):
    old = write(PNPM)
    notes.archive(old, lead)
    new, aside = write(CENTS), write(REDIS, branch="next")
    in_file, outside = page("memory/diff/", **{"from": 1}).split("Also changed")
    assert f'<del class="removed">− - [{old}]' in in_file
    assert f'<ins class="added">+ - [{new}]' in in_file
    assert (aside.public_id in outside, new.public_id in outside) == (True, False)


def test_the_preview_shows_both_requests_of_a_hook_and_leaves_no_receipt(write, page):
    write(CENTS)
    write(REDIS, paths=["tests/**"])
    html = page("memory/preview/", agent="codex", paths="a.py", task="Redis integration tests")
    start, prompt = html.split("At the prompt")
    assert (CENTS in start, REDIS in start) == (True, False)
    assert (CENTS in prompt, REDIS in prompt) == (False, True)
    assert not Receipt.objects.exists()


def test_the_preview_shows_each_score_and_the_budget(write, page):
    write(PNPM, delivery="rule")
    write(CENTS)
    html = page("memory/preview/", agent="codex")
    rule, note = re.findall(r'<td class="number">(.*?)</td>', html)
    assert (rule, float(note) > 0) == ("always", True)
    assert re.search(r'<meter [^>]*value="[1-9]\d+" max="2000">', html)


def test_exposure_shows_who_has_been_told(write, developer, pull, page):
    note = write(PNPM)
    pull(session="s1", branch="cart-redesign")
    notes.suspend(note, developer, "No.")
    assert "cart-redesign" in page(f"notes/{note}/exposure/")
    assert ">told<" not in page(f"notes/{note}/exposure/")
    pull(session="s1", moment="notices")
    assert ">told<" in page(f"notes/{note}/exposure/")


def test_receipts_are_filtered_by_note_or_session(write, pull, talk, page):
    pull(session="s0", branch="too-early")
    note = write(PNPM)
    pull(session="s1", branch="in-time")
    for query in ({"note": note.public_id}, {"session": talk().public_id}):
        html = page("memory/receipts/", **query)
        assert ("in-time" in html, "too-early" in html) == (True, False)


def test_typing_gets_only_the_results(write, signed_in, lead):
    write(REDIS)
    response = signed_in(lead).get(
        "/p/shop/search/", {"q": "integr"}, headers={"HX-Request": "true"}
    )
    assert REDIS in response.content.decode()
    assert "<form" not in response.content.decode()


def causes(html):
    absent = html.split('id="absent"')[1]
    return dict(re.findall(r'/notes/(n-\w+)/.*?<td class="muted">(.*?)</td>', absent, re.DOTALL))


@pytest.mark.parametrize("agent", ["codex", ""])
def test_the_preview_and_a_receipt_give_each_absent_note_its_cause(
    project, write, lead, page, pull, agent
):
    expected = {
        write(PNPM, branch="next"): "another branch, next",
        write(CENTS, paths=["api/**"]): "other paths: api/**",
        write(REDIS, delivery="search"): "search-only",
        write("Pages use the present tense.", reason="It reads better. " * 28): "budget",
    }
    write("Ship on Tuesdays.", reason="Support is in then. " * 22, confidence=3)
    project.budget = 300
    project.save(update_fields=["budget"])
    pull(lead, branch="main", path=["docs/a.md"], asks_again=bool(agent))
    preview = page("memory/preview/", agent=agent, branch="main", paths="docs/a.md")
    for html in (preview, page(f"memory/receipts/{Receipt.objects.get().pk}/")):
        assert all(words in causes(html)[note.public_id] for note, words in expected.items())


def test_a_late_receipt_of_a_long_session_links_the_one_before_it(pull, page):
    for _ in range(60):
        pull(session="s")
    last, previous = Receipt.objects.order_by("-pk")[:2]
    assert f"receipts/{previous.pk}/" in page(f"memory/receipts/{last.pk}/")


def test_a_receipt_says_why_a_note_was_sent_and_that_another_had_been(write, pull, page):
    earlier = write(PNPM)
    pull(session="s")
    write(REDIS)
    pull(session="s", moment="prompt", task="start Redis for the integration tests")
    html = page(f"memory/receipts/{Receipt.objects.latest('pk').pk}/", note=earlier.public_id)
    assert "It fits the task." in html
    assert causes(html) == {earlier.public_id: "It had been sent already."}
