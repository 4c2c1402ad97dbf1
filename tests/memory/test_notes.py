from datetime import timedelta

import pytest
from django.utils import timezone

from memory_app.teams.models import Project
from review.actions import notes, sharing
from tests.actions.helpers import fresh, live

PNPM = "Use pnpm to install packages."


@pytest.fixture
def post(signed_in, lead):
    def post(note, verb, user=lead, **data):
        data = {"version": fresh(note).version} | data
        return signed_in(user).post(f"{note.get_absolute_url()}{verb}/", data)

    return post


def test_a_lead_writes_a_note_by_hand(project, signed_in, lead, developer):
    assert signed_in(developer).post("/p/shop/notes/new/", {"statement": PNPM}).status_code == 403
    assert signed_in(lead).post("/p/shop/notes/new/", {"statement": ""}).status_code == 422

    response = signed_in(lead).post("/p/shop/notes/new/", {"statement": PNPM}, follow=True)

    assert live(project) == [PNPM]
    assert "Published" in response.text


def test_each_button_on_a_note_does_its_job(project, post, write):
    note = write(PNPM)
    for verb, expected in [
        ("pin", ("active", "note", True)),
        ("unpin", ("active", "note", False)),
        ("promote", ("active", "rule", False)),
        ("confirm", ("active", "rule", False)),
        ("demote", ("active", "note", False)),
        ("archive", ("archived", "note", False)),
        ("restore", ("active", "note", False)),
    ]:
        assert post(note, verb).status_code == 302
        now = fresh(note)
        assert (now.status, now.revision.delivery, now.revision.pinned) == expected


def test_history_shows_a_word_diff_and_what_else_changed(signed_in, viewer, post, write):
    note = write(PNPM)
    post(note, "edit", statement="Use bun to install packages.", paths="web/**")
    for url in (note.get_absolute_url(), "/p/shop/log/"):
        page = signed_in(viewer).get(url).text
        assert "<del>pnpm</del> <ins>bun</ins>" in page
        assert "<ins>web/**</ins>" in page


def test_a_stale_edit_is_refused_and_kept(post, write):
    note = write(PNPM)
    post(note, "archive")
    response = post(note, "edit", version=note.version, statement="Typed with care.")
    assert response.status_code == 409
    assert "lead archived note" in response.text
    assert "Typed with care." in response.text


def test_a_developer_can_suspend_but_not_archive(project, post, developer, write):
    note = write(PNPM)
    assert post(note, "archive", developer).status_code == 403
    post(note, "suspend", developer, reason="We use npm.")
    assert live(project) == []


def test_the_list_filters_and_keeps_expired_notes_in_the_archive(
    signed_in, viewer, write, time_machine
):
    rule = write(PNPM, delivery="rule")
    fact = write("`src/orders.py` holds the totals.")
    workaround = write("Use the stub today.", kind="workaround")
    time_machine.move_to(timezone.now() + timedelta(days=2))

    def listed(**query):
        return set(signed_in(viewer).get("/p/shop/notes/", query).context["page"])

    assert listed() == {rule, fact}
    assert listed(only="rules") == {rule}
    assert listed(q="totals") == listed(entity="src/orders.py") == {fact}
    assert listed(tab="archive") == {workaround}


def test_undo_and_roll_back_from_the_log(project, signed_in, lead, write):
    client, note = signed_in(lead), write(PNPM)
    client.post(f"/p/shop/log/{notes.archive(note, lead).public_id}/undo/")
    assert live(project) == [PNPM]

    url = "/p/shop/log/roll-back/0/"
    assert PNPM in client.get(url).text
    assert client.post(url, {"version": 2, "reason": "Start again."}).status_code == 409
    client.post(url, {"version": 3, "reason": "Start again."})
    assert live(project) == []


def test_a_shared_note_shows_its_accepted_wording_and_no_history(signed_in, lead, join, write):
    other = Project.objects.create(slug="till")
    join("lead", "lead", other)
    note = write("An early, private wording.")
    notes.edit(note, lead, {"statement": PNPM})
    sharing.share(fresh(note), [other], lead)
    client = signed_in(join("theirs", "viewer", other))

    for url in (f"/p/till/notes/{note}/", "/p/till/notes/?tab=shared", "/p/till/log/"):
        page = client.get(url).text
        assert PNPM in page
        assert "private wording" not in page
    assert client.get(note.get_absolute_url()).status_code == 404


def test_search_shows_a_shared_note_as_it_was_accepted(write, project, lead, outsider, signed_in):
    project.memberships.create(user=outsider, role="developer")
    elsewhere = outsider.memberships.exclude(project=project).get().project
    note = write("Invoices are kept in Lisbon.", to=elsewhere, actor=outsider)
    [offer] = sharing.share(note, [project], outsider)
    sharing.accept_offer(offer, note, lead)
    notes.edit(note, outsider, {"statement": "Invoices are kept in Porto."})
    page = signed_in(lead).get("/p/shop/search/", {"q": note.public_id}).text
    assert f'href="/p/shop/notes/{note.public_id}/">Invoices are kept in Lisbon.' in page
