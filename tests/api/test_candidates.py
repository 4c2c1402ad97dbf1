import pytest

from memory_app.notes.models import Candidate, Note
from tests.api.calls import Api

RULE = {"statement": "Use pnpm, never npm, in this repository.", "kind": "invariant"}


def test_a_proposal_gets_defaults_and_waits_for_review(api):
    card = api.post("candidates", RULE).json()
    assert (card["status"], card["outcome"], card["paths"]) == ("pending", "created", [])
    assert "/" in card["topic"]
    assert card["url"] == f"http://127.0.0.1:8000/p/shop/candidates/{card['id']}/"
    [listed] = api.get("candidates").json()["items"]
    assert listed["evidence"][0]["quote"] == RULE["statement"]
    assert not Note.objects.exists()


def test_the_other_note_fields_are_kept(api, developer):
    fields = {"reason": "One lock file.", "topic": "tools/pnpm", "paths": ["web/**"]}
    fields |= {"branch": "next", "confidence": "high", "expires_at": "2099-01-01T00:00:00Z"}
    card = api.post("candidates", RULE | fields | {"only_me": True}).json()
    assert {name: card[name] for name in fields} == fields
    assert Candidate.objects.get().developer == developer


def test_a_repeat_joins_the_first_candidate(api, with_token, lead):
    first = api.post("candidates", RULE).json()
    again = Api(with_token(lead)).post("candidates", RULE).json()
    assert (again["id"], again["outcome"]) == (first["id"], "repeats_card")
    assert [each["speaker"] for each in again["evidence"]] == ["developer", "lead"]


@pytest.mark.parametrize("field", [{"status": "approved"}, {"delivery": "rule"}, {"pinned": True}])
def test_not_even_a_leads_token_sets_standing(with_token, lead, field):
    response = Api(with_token(lead)).post("candidates", RULE | field)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(next(iter(field)))
    assert not Candidate.objects.exists()


@pytest.mark.parametrize(
    "field",
    [
        {"statement": " \u200b"},
        {"statement": "x" * 2001},
        {"kind": "opinion"},
        {"paths": ["src/{a,b"]},
        {"paths": ["a"] * 21},
        {"link": "javascript:alert(1)"},
        {"link": "http://["},
        {"topic": "///"},
        {"expires_at": "2001-01-01T00:00:00Z"},
        {"expires_at": "9999-12-31T23:59:59-23:00"},
        {"expires_at": "2099-01-01T00:00:00Z", "kind": "handoff"},
        {"handoff": {"files": ["a.py"]}},
        {"review_on": "yesterday"},
        {"note": "n-00000000"},
    ],
    ids=lambda field: str(field)[:40],
)
def test_a_bad_field_is_named(api, field):
    response = api.post("candidates", RULE | field)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(next(iter(field)))


def test_a_change_needs_an_active_note_and_a_reason(api, write):
    note = write(RULE["statement"])
    retire = {"operation": "retire", "note": note.public_id}
    assert api.post("candidates", retire).json()["detail"].startswith("reason")
    unknown = retire | {"note": "n-00000000", "reason": "Gone."}
    assert "no active note" in api.post("candidates", unknown).json()["detail"]
    card = api.post("candidates", retire | {"reason": "We moved to Bun."}).json()
    assert (card["operation"], card["note"]) == ("retire", note.public_id)
    assert Note.objects.get().is_active


def test_the_list_is_paged_and_pending_by_default(api, propose):
    cards = [propose(f"Service number {number} has its own queue.") for number in range(4)]
    Candidate.objects.filter(pk=cards[0].pk).update(status="rejected")
    page = api.get("candidates", limit=2, offset=1).json()
    assert [item["id"] for item in page["items"]] == [card.public_id for card in cards[2:]]
    assert page["count"] == 3
    assert api.get("candidates", status="rejected").json()["count"] == 1
    assert api.get("candidates", status="all").json()["count"] == 4
    assert api.get("candidates", kind="incident").json()["count"] == 0


@pytest.mark.parametrize("size", [1, 12])
def test_listing_costs_the_same_for_any_length(api, size, django_assert_num_queries):
    for number in range(size):
        api.post("candidates", {"statement": f"Shard {number} lives in zone {number * 7}."})
    with django_assert_num_queries(5):
        assert len(api.get("candidates").json()["items"]) == size


def test_who_may_read_and_who_may_propose(with_token, developer, viewer, outsider, client):
    def statuses(api):
        return api.get("candidates").status_code, api.post("candidates", RULE).status_code

    assert statuses(Api(client)) == (401, 401)
    assert statuses(Api(with_token(outsider))) == (404, 404)
    assert statuses(Api(with_token(viewer))) == (200, 403)
    assert statuses(Api(with_token(developer, scope="read"))) == (200, 403)
    assert not Candidate.objects.exists()
