"""Transcript files, by command and in the browser, and the pages that show them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory_app.capture.models import Event, Session
from memory_app.pipeline.sessions import leases
from review.demo.transcripts import Conversation, Person
from review.sessions import forms

LIST = "/p/shop/sessions/"
WORDS = "Fix the <script>zanzibar</script> button."


def transcript(agent="codex", hours_ago=1):
    return Conversation(agent, "", agent, hours_ago, [Person(WORDS)]).transcript(timezone.now())


def send(client, **files):
    files = [SimpleUploadedFile(f"{name}.jsonl", content) for name, content in files.items()]
    return client.post(f"{LIST}upload/", {"transcripts": files}, follow=True)


def test_ingest_loads_a_folder_once(developer, tmp_path, capsys):
    (tmp_path / "new.jsonl").write_bytes(transcript() + b'{"half-writ')
    (tmp_path / "old.jsonl").write_bytes(transcript("gemini", hours_ago=100))
    for _ in range(2):
        call_command("ingest", "shop", str(tmp_path), user="developer")
    first, second = capsys.readouterr().out.splitlines()
    assert first == "Read 2 sessions with 2 new events; 1 unreadable or unknown record skipped."
    assert "0 new events; 2 events known already" in second
    assert dict(leases.due().values_list("agent", "backfill")) == {"codex": False, "gemini": True}


def test_ingest_shows_its_progress_on_a_terminal(developer, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    (tmp_path / "new.jsonl").write_bytes(transcript())
    call_command("ingest", "shop", str(tmp_path), user="developer")
    assert "100%" in capsys.readouterr().err


def test_ingest_names_what_it_refuses_and_loads_the_rest(developer, tmp_path, capsys):
    (tmp_path / "a-package.json").write_text('{"name": "shop"}')
    (tmp_path / "good.jsonl").write_bytes(transcript())
    with pytest.raises(CommandError, match="Refused 2 files of 3"):
        call_command("ingest", "shop", str(tmp_path), str(tmp_path / "absent"), user="developer")
    errors = capsys.readouterr().err
    assert "a-package.json" in errors
    assert "absent could not be read" in errors
    assert Session.objects.count() == 1


@pytest.mark.parametrize("user", ["viewer", "outsider"])
def test_ingest_needs_a_member_who_may_upload(viewer, outsider, tmp_path, user):
    with pytest.raises(CommandError, match=f"{user} is no lead or developer"):
        call_command("ingest", "shop", str(tmp_path), user=user)


def test_ingest_ignores_the_case_of_a_name(developer, tmp_path):
    (tmp_path / "new.jsonl").write_bytes(transcript())
    call_command("ingest", "shop", str(tmp_path), user="Developer")
    assert Session.objects.get().user == developer


@pytest.mark.parametrize(
    ("slug", "user", "missing"), [("shop", "nobody", "user"), ("shed", "developer", "project")]
)
def test_ingest_says_which_name_is_unknown(developer, tmp_path, slug, user, missing):
    with pytest.raises(CommandError, match=f"There is no {missing} "):
        call_command("ingest", slug, str(tmp_path), user=user)


@pytest.mark.parametrize("in_memory", [0, 1_000_000])
def test_the_browser_refuses_a_file_by_name_and_loads_the_rest(
    signed_in, developer, settings, in_memory
):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = in_memory
    page = send(signed_in(developer), photo=b"\x89PNG\0", empty=b"", good=transcript()).text
    assert all(text in page for text in ("photo.jsonl", "empty.jsonl", "1 session with 1 new"))
    assert "&lt;script&gt;zanzibar" in page
    assert leases.due().get().user == developer


def test_the_browser_refuses_nothing_and_too_much(signed_in, developer, monkeypatch):
    client = signed_in(developer)
    assert "Choose at least one file" in send(client).text
    monkeypatch.setattr(forms, "MOST_MEGABYTES", 0)
    assert send(client, good=transcript()).status_code == 422
    assert not Session.objects.exists()


def test_viewers_and_outsiders_cannot_upload(signed_in, viewer, outsider):
    assert send(signed_in(viewer), good=transcript()).status_code == 403
    assert send(signed_in(outsider), good=transcript()).status_code == 404


@pytest.mark.parametrize("opted_in", [False, True])
def test_who_reads_a_transcript(say, signed_in, project, developer, lead, join, opted_in):
    project.leads_read_transcripts = opted_in
    project.save()
    url = say(WORDS).get_absolute_url()
    for user, may in [(developer, True), (lead, opted_in), (join("colleague"), False)]:
        client = signed_in(user)
        page = client.get(url)
        assert page.status_code == (200 if may else 404)
        assert ("&lt;script&gt;zanzibar" in page.text) == may
        assert ("zanzibar" in client.get(f"{LIST}?whose=all").text) == may


def test_only_its_developer_deletes_a_session(upload, signed_in, project, developer, lead):
    project.leads_read_transcripts = True
    project.save()
    url = upload(WORDS).get_absolute_url()
    assert signed_in(lead).post(f"{url}delete/").status_code == 404
    client = signed_in(developer)
    assert client.get(f"{url}delete/").status_code == 405
    assert "is erased" in client.post(f"{url}delete/", follow=True).text
    assert (Event.objects.get().text, client.get(url).status_code) == ("", 404)


def test_a_lead_sees_and_retries_a_failure_without_its_transcript(upload, signed_in, lead, join):
    session = upload(WORDS)
    Session.objects.update(attempts=leases.MOST_ATTEMPTS, error="The model is on fire.")
    colleague, leading = signed_in(join("colleague")), signed_in(lead)
    assert "on fire" not in colleague.post(f"{LIST}retry/", follow=True).text
    page = leading.get(LIST).text
    assert ("on fire" in page, "zanzibar" in page) == (True, False)
    leading.post(f"{LIST}retry/", {"session": session.public_id})
    assert leases.due().get() == session


def test_the_list_costs_the_same_for_any_number_of_sessions(say, signed_in, developer):
    client, costs = signed_in(developer), []
    client.get(LIST)  # the first visit also remembers the project
    for _ in range(2):
        say(WORDS)
        say(WORDS)
        with CaptureQueriesContext(connection) as queries:
            client.get(LIST)
        costs.append(len(queries))
    assert costs[0] == costs[1]
