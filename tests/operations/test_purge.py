import io
import json
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection

from memory_app.capture.models import Session
from memory_app.notes.models import Comment, Evidence, Note, Verdict
from memory_app.pipeline.sessions.distilling import distill_due
from memory_app.recall.entities import read_entities
from memory_app.recall.feedback import give_feedback
from memory_app.recall.models import StoredVector
from memory_app.recall.vectors import digest
from memory_app.teams.models import TeamChange, User
from memory_app.text.strings import fingerprint
from review.actions import notes
from review.demo import load_demo
from review.operations.models import Purge
from review.operations.purge.leak import Leak
from review.operations.purge.purging import preview, purge
from review.operations.purge.rows import NAMES, text_columns

pytestmark = pytest.mark.django_db(transaction=True)

PARTS = ("Zebrafinch", "Quokka77", "Wombat")
SECRET = "-".join(PARTS)
API = "/api/v1/projects/shop"


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("admin")


@pytest.fixture
def run(admin, monkeypatch):
    def run(piped, *options):
        monkeypatch.setattr("sys.stdin", io.StringIO(piped))
        call_command("purge", "--user=admin", *options, stdout=(printed := io.StringIO()))
        return printed.getvalue()

    return run


def upload(agent, text):
    events = [{"id": "1", "role": "human", "text": text}]
    body = {"agent": "codex", "id": "one", "ended": True, "events": events}
    assert agent.post(f"{API}/sessions", body, "application/json").status_code == 200


def stored():
    """SQLite's very files, or every row that PostgreSQL shows."""
    if connection.vendor == "sqlite":
        file = Path(connection.settings_dict["NAME"])
        return b"".join(each.read_bytes() for each in file.parent.glob(f"{file.name}*")).lower()
    rows = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT whole::text FROM "{table}" whole')
            rows += cursor.fetchall()
    return repr(rows).lower().encode()


def test_no_trace_is_left_in_the_database(
    run, project, lead, developer, with_token, write, propose
):
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA secure_delete=OFF")  # as most builds have it
    agent = with_token(developer)
    upload(agent, f"Remember that the staging door opens with {SECRET} on weekdays.")
    distill_due()
    note = write(f"{SECRET} unlocks `{SECRET}.txt`.", paths=[f"{SECRET}/**"], reason=SECRET.upper())
    old_fingerprint = note.revision.fingerprint
    notes.edit(note, lead, {"reason": f"See {SECRET}"})
    card = propose(f"Call {SECRET.replace('-', '_')}() first.")
    Comment.objects.create(candidate=card, author=lead, text=SECRET)
    Comment.objects.create(candidate=card, author=lead, text=f"{SECRET} " * 2000).delete()
    Verdict.objects.create(project=project, first=old_fingerprint, second="x", label="duplicate")
    give_feedback(developer.memberships.get(), note.public_id, "wrong", f"Not {SECRET}")
    read_entities(project)
    assert SECRET in agent.get(f"{API}/memory").text
    assert Evidence.objects.filter(quote__contains=SECRET)
    assert all(part.lower().encode() in stored() for part in PARTS)

    printed = run(f"{SECRET}\n")

    everything = stored() + printed.lower().encode()
    assert [part for part in PARTS if part.lower().encode() in everything] == []
    assert old_fingerprint.encode() not in everything
    assert "[REDACTED] unlocks" in agent.get(f"{API}/memory").text
    assert agent.get(f"{API}/search", {"q": PARTS[0], "sessions": True}).json()["items"] == []
    assert agent.get(f"{API}/search", {"q": "weekdays", "sessions": True}).json()["items"]
    assert "cannot reach" in printed


def test_every_text_column_of_every_table_is_covered(admin):
    load_demo()
    planted = set()
    for table in apps.get_models():
        ours = table.__module__.startswith(("memory_app", "review"))
        if ours and (row := table.objects.order_by("pk").first()):
            for column in table._meta.fields:
                kind = column.get_internal_type()
                if kind in ("TextField", "JSONField") or (column.max_length or 0) >= 100:
                    value = [SECRET] if kind == "JSONField" else SECRET
                    is_kept = column.name in ("password", NAMES.get(table))
                    if column.editable and not is_kept and not column.name.startswith("handoff"):
                        table.objects.filter(pk=row.pk).update(**{column.name: value})
                        planted.add(table._meta.db_table)
    assert len(planted) >= 10
    assert set(purge(Leak(SECRET), admin).record.rows) == planted
    assert SECRET.lower().encode() not in stored()


def test_vocabulary_ids_and_digests_are_left_alone():
    assert {column.name for column in text_columns(Note)} == {
        "status_reason",
        "topic",
        "drift",
        "renamed",
    }


@pytest.mark.parametrize(
    ("secret", "text", "left"),
    [
        ("p@ss/w0rd!xyz", "use P@SS/W0RD!XYZ.", "use [REDACTED]."),
        ("p@ss/w0rd!xyz", "db://me:p%40ss%2Fw0rd%21xyz@host", "db://me:[REDACTED]@host"),
        ("p@ss/w0rd!xyz", "ops/pssw0rdxyz", "ops/[REDACTED]"),
        ("Grüße aus Köln", "grusse-aus-koln", "[REDACTED]"),
        ("first line\r\n      second", "a first line second b", "a [REDACTED] b"),
        ("abcdefgh12345678", "was abcdefgh123…", "was [REDACTED]…"),
        ("abcdefgh12345678", "…gh12345678 was", "…[REDACTED] was"),
        ("abcdefgh12345678", "abcdefgh and 12345678", "abcdefgh and 12345678"),
        ("(a+)+$ .* [long]word", "aaaa any longword", "aaaa any longword"),
    ],
)
def test_copies_are_found_in_each_spelling(secret, text, left):
    assert Leak(secret).erase({text: [text, 7]}) == {left: [left, 7]}


@pytest.mark.parametrize("text", ["", "hunter2", "- - - - a - - - -", "[REDACTED]", "x" * 10_001])
def test_a_string_that_is_not_safe_to_purge_is_refused(text):
    with pytest.raises(ValidationError):
        Leak(text)


def test_the_command_refuses_a_short_string_and_can_only_count(run, write):
    note = write(f"The door opens with {SECRET}.", topic="ops/door")
    with pytest.raises(CommandError, match="at least 8"):
        run("door")
    assert "1  notes_revision" in run(SECRET, "--dry-run")
    assert SECRET in Note.objects.get(pk=note.pk).revision.statement
    assert not Purge.objects.exists()


def test_a_topic_loses_its_part_of_the_string_after_a_rewording(admin, lead, write):
    note = write(f"Door {SECRET} opens.", topic="ops/door-zebrafinch-quokka77")
    notes.edit(note, lead, {"statement": "The door opens."})
    purge(Leak(SECRET), admin)
    note = Note.objects.get(pk=note.pk)
    assert {note.topic, *note.revisions.values_list("topic", flat=True)} == {
        f"{note.revision.area}/door-redacted"
    }


def test_notes_that_only_the_string_told_apart_stay_active(admin, lead, write):
    write("Greet visitors.", topic=f"ops/{SECRET}")
    write("Money is in cents.", topic=f"ops/{SECRET.replace('-', '')}")
    write("Logs are JSON.", topic="ops/redacted")
    purge(Leak(SECRET), admin)
    active = Note.objects.filter(status="active")
    assert len({note.topic for note in active}) == 3
    assert all(note.topic == note.revision.topic for note in active)
    assert preview(Leak(SECRET)).counts == {}


def test_what_was_derived_follows_the_new_text(admin, lead, write, propose):
    note = write(f"Ring {SECRET} twice.", paths=[f"{SECRET}/**"], topic="ops/bell")
    card = propose(f"Knock for {SECRET}.")
    kept = write("Money is in cents.").revision.statement
    for text in (note.revision.statement, f"An unsaved draft with {SECRET}", kept):
        StoredVector.objects.create(model="m", digest=digest(text), data=b"1")
    purge(Leak(SECRET), admin)
    note = Note.objects.get(pk=note.pk)
    assert note.revision.fingerprint == fingerprint("Ring [REDACTED] twice.")
    assert note.scope_key == note.revision.scope_key
    assert [vector.digest for vector in StoredVector.objects.all()] == [digest(kept)]
    assert type(card).objects.get(pk=card.pk).version == card.version + 1
    notes.edit(note, lead, {"reason": "It still takes decisions."})


def test_a_worker_that_has_read_the_string_loses_its_lease(admin, developer, with_token):
    upload(with_token(developer), f"It is {SECRET}")
    Session.objects.update(lease="held")
    purge(Leak(SECRET), admin)
    assert Session.objects.get().lease == ""


def test_a_message_that_waits_in_a_browser_session_goes(admin):
    sessions = [SessionStore(), SessionStore()]
    for session, text in zip(sessions, (SECRET, "harmless"), strict=True):
        session["_messages"] = json.dumps([text])
        session.save()
    purge(Leak(SECRET), admin)
    assert [session.exists(session.session_key) for session in sessions] == [False, True]


def test_the_page_previews_counts_then_purges_and_records_it(admin, signed_in, project, write):
    note = write(f"The cellar opens with {SECRET}.", topic="ops/door")
    browser = signed_in(admin)
    assert browser.post("/admin/purge/", {"string": "short"}).status_code == 422
    page = browser.post("/admin/purge/", {"string": SECRET})
    assert page.context["preview"].places == {"shop": [f"1 note: {note.public_id}"]}
    assert "notes_revision" not in page.text
    assert "cellar" not in page.text
    assert "no-store" in page["Cache-Control"]
    assert not Purge.objects.exists()

    page = browser.post("/admin/purge/", {"string": SECRET, "confirm": ""}, follow=True)
    assert "Purged 1 row." in page.text
    record = Purge.objects.get()
    assert (record.actor, record.by_command, record.total) == (admin, False, 1)
    told = TeamChange.objects.get(project=project)
    assert (told.actor, told.text) == (admin, "Purged a leaked string from 1 row of this project.")


def test_names_are_kept_and_the_preview_says_so(admin, signed_in, project, developer, with_token):
    project.slug = "paymentsgateway"
    project.save()
    project.remotes.create(address="example.com/acme/paymentsgateway")
    body = {
        "agent": "codex",
        "id": "1",
        "events": [{"id": "1", "role": "human", "text": project.slug}],
    }
    agent, api = with_token(developer), "/api/v1/projects/paymentsgateway"
    agent.post(f"{api}/sessions", body, "application/json")
    page = signed_in(admin).post("/admin/purge/", {"string": project.slug}).text
    assert "the project paymentsgateway, the remote example.com/acme/paymentsgateway" in page
    assert f"1 session: {project.sessions.get().public_id}" in page
    purge(Leak(project.slug), admin)
    assert project.sessions.get().events.get().text == "[REDACTED]"
    assert project.remotes.get().address == "example.com/acme/paymentsgateway"
    assert agent.get(f"{api}/memory").status_code == 200
