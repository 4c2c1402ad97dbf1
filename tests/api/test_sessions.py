import gzip
import json
import subprocess
import sys

from memory_app.capture.models import Event
from memory_app.notes.models import Candidate
from memory_app.teams.models import Project
from tests.api.calls import Api, said

NAME = {"agent": "codex", "id": "one"}


def test_me_lists_only_what_the_token_reaches(with_token, developer, project, join, outsider):
    project.remotes.create(address="example.com/acme/shop")
    join("developer", "viewer", Project.objects.create(slug="docs"))
    me = with_token(developer).get("/api/v1/me").json()
    assert me["user"] == "developer"
    assert [(p["slug"], p["role"], p["remotes"]) for p in me["projects"]] == [
        ("docs", "viewer", []),
        ("shop", "developer", ["example.com/acme/shop"]),
    ]
    bound = with_token(developer, project=project).get("/api/v1/me").json()
    assert [p["slug"] for p in bound["projects"]] == ["shop"]


def test_an_upload_answers_with_counts_and_pages_that_open(api, signed_in, developer):
    api.upload(said("Add a cart."))
    answer = api.upload(said("Add a cart."), said("With totals.", "e2")).json()
    assert (answer["stored"], answer["repeated"]) == (1, 1)
    for name in ("url", "review_url"):
        path = answer[name].removeprefix("http://127.0.0.1:8000")
        assert signed_in(developer).get(path).status_code == 200


def test_a_gzipped_upload_with_a_byte_order_mark_reads_the_same(api):
    body = json.dumps(NAME | {"events": [said("Füge einen Korb hinzu.")]}, ensure_ascii=False)
    api.post("sessions", gzip.compress(body.encode("utf-8-sig")), **{"Content-Encoding": "gzip"})
    assert Event.objects.get().text == "Füge einen Korb hinzu."


def test_a_private_session_is_erased_and_stays_out(api):
    api.upload(said("Add a cart."))
    assert api.post("sessions/private", NAME).status_code == 200
    assert api.upload(said("With totals.", "e2")).json()["stored"] == 0
    assert Event.objects.get().text == ""


def test_a_session_can_be_kept_out_before_it_arrives(api):
    assert api.post("sessions/private", NAME).status_code == 200
    assert api.upload(said("Add a cart.")).json()["stored"] == 0


def test_nobody_else_can_erase_or_hand_off_my_session(api, with_token, lead):
    api.upload(said("Add a cart."))
    other = Api(with_token(lead))
    assert other.post("handoffs", {"agent": "codex", "session": "one"}).status_code == 422
    other.post("sessions/private", NAME)
    assert Event.objects.get().text == "Add a cart."


def test_a_handoff_is_distilled_on_request(api):
    api.upload(said("Add a cart to the checkout page."), branch="cart")
    answer = api.post("handoffs", {"agent": "codex", "session": "one"}).json()
    card = Candidate.objects.get(public_id=answer["id"])
    assert (card.kind, card.branch, card.status) == ("handoff", "cart", "pending")
    assert "cart" in answer["statement"]
    assert answer["url"].endswith(card.get_absolute_url())


def test_the_client_downloads_without_a_token_and_runs(client, tmp_path):
    (tmp_path / "memory.pyz").write_bytes(client.get("/memory.pyz").content)
    command = [sys.executable, "-I", "-S", tmp_path / "memory.pyz", "--help"]
    assert "backfill" in subprocess.check_output(command, text=True)
