import pytest
from django.http import QueryDict

from memory_app.capture.models import Event
from memory_app.common.decision_records import read_record
from memory_app.notes.models import Candidate, Note
from memory_app.pipeline.choosing import current_model
from memory_app.pipeline.queue.proposing import submit
from memory_app.pipeline.sessions import rereading
from memory_app.pipeline.sessions.distilling import distill_due
from review.actions import candidates
from review.desk.card_list import CardList
from tests.distill.llm.helpers import answer, proposal

QUEUE = "Jobs go through SQS."


def nygard(title, status, decision):
    parts = [f"# 2. {title}", "## Status", status, "## Context", "Load.", "## Decision", decision]
    return "\n\n".join(parts)


MADR = """\
---
status: "accepted"
---
# Money type

## Considered Options

* Always use floats

## Decision Outcome

Chosen option: "Integer cents", because sums must be exact.

## Pros and Cons of the Options

### Always use floats

```md
## Status
rejected
```
"""


def pending():
    cards = Candidate.objects.filter(status="pending").order_by("pk")
    return [(card.operation, card.statement) for card in cards]


def test_history_sends_standing_messages_and_cards_link_to_their_commits(checkout, model, learn):
    reason = "Pin left-pad at 1.1\n\nLater ones pad from the right."
    checkout.commit({"package.json": "{}"}, f"{reason}\n\nSigned-off-by: Dev <dev@example.com>")
    checkout.commit({"cache.py": "x"}, "Always cache prices")
    checkout.git("revert", "--no-edit", "HEAD")
    checkout.git("commit", "--allow-empty", "-m", "Bump", "--author", "deps[bot] <b@example.com>")
    model.script(answer(proposal(event=2, quote="Later ones pad from the right.")))
    assert learn("history", "--yes")[0] == 0
    first, revert = Event.objects.filter(role="human").order_by("pk")
    assert (first.text, revert.text[:6]) == (reason, "Revert")
    quote = Candidate.objects.get().evidence.get()
    assert (quote.author, quote.place[:36]) == ("Dev", "https://example.com/acme/shop/commit")
    assert "0 new commits" in learn("history", "--yes")[1]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (nygard("T", "Accepted\n\nSupercedes [1. Old](0001-old.md)", "D"), "accepted"),
        (nygard("T", "Accepted\n\nAmended by [3. New](0003-new.md)", "D"), "accepted"),
        (nygard("T", "Superceded by [3. New](0003-new.md)", "D"), "superseded"),
        (nygard("T", "~~Accepted~~ **Deprecated**", "D"), "deprecated"),
        (nygard("T", "<!-- proposed, accepted -->\nAngenommen", "D"), ""),
        ("# T\n\n* Status: REJECTED\n* Date: 2026-01-01\n", "rejected"),
        ("# T\n\n| **Status** | Proposed |\n|---|---|\n", "proposed"),
        ("---\nstatus: superseded by ADR-0123\n---\n# T\n", "superseded"),
        (
            "=====\nTitle\n=====\n\nStatus\n------\n\nAccepted\n\nContext\n-------\nRejected",
            "accepted",
        ),
        (MADR, "accepted"),
    ],
)
def test_a_records_status(text, status):
    record = read_record(text)
    assert record.status == read_record(record.text).status == status


def test_with_no_model_only_accepted_records_give_cards(checkout, learn):
    checkout.write(
        {
            "adr/0001-record.md": nygard("Record architecture decisions", "Accepted", "We will."),
            "adr/0002-queue.md": "\ufeff"
            + nygard("Queue", "Accepted", QUEUE).replace("\n", "\r\n"),
            "adr/0003-money.md": MADR,
            "adr/0004-kafka.md": nygard("Kafka", "Proposed", "Use Kafka."),
            "adr/0005-mongo.md": nygard("Mongo", "Rejected", "Use Mongo."),
            "adr/adr-template.md": nygard("{title}", "Accepted", "{decision}"),
            "adr/outage.md": "# The outage\n\nThe disk filled up.",
        }
    )
    for _ in range(2):
        status, output = learn("docs", "adr", "--yes")
    assert pending() == [("add", f"Queue: {QUEUE}"), ("add", 'Money type: "Integer cents"')]
    assert Candidate.objects.last().reason == "sums must be exact."
    assert Candidate.objects.first().evidence.get().place == "adr/0002-queue.md"
    assert not Event.objects.filter(text__contains="floats").exists()
    assert status == 0
    assert "0004-kafka.md is proposed" in output
    assert "Passed over 1 document" in output


@pytest.fixture
def note(checkout, learn, lead):
    checkout.write({"adr/0002-queue.md": nygard("Queue", "Accepted", QUEUE)})
    learn("docs", "adr", "--yes")
    candidates.approve(Candidate.objects.get(), lead)
    return Note.objects.get()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("superseded by ADR-0007", "Accepted"),
        ("Accepted", "Accepted\nSupersedes [2](0002-queue.md)"),
    ],
)
def test_a_superseded_record_proposes_the_same_for_its_note(note, checkout, learn, old, new):
    checkout.write({"adr/0002-queue.md": nygard("Queue", old, QUEUE)})
    checkout.write({"adr/0007-kafka.md": nygard("Kafka", new, "Jobs go through Kafka.")})
    for _ in range(2):
        learn("docs", "adr", "--yes")
        assert pending() == [("supersede", "Kafka: Jobs go through Kafka.")]
    assert Candidate.objects.get(status="pending").target == note.revision


def test_a_deprecated_record_retires_its_note_and_is_not_asked_twice(note, checkout, learn, lead):
    checkout.write({"adr/0002-queue.md": nygard("Queue", "Deprecated", QUEUE)})
    learn("docs", "adr", "--yes")
    assert [operation for operation, _ in pending()] == ["retire"]
    candidates.reject(Candidate.objects.get(status="pending"), lead, "It still holds.")
    learn("docs", "adr", "--yes")
    assert pending() == []


def test_a_waiting_card_goes_with_its_record(checkout, learn):
    for status in ("Accepted", "Superseded"):
        checkout.write({"adr/0002-queue.md": nygard("Queue", status, QUEUE)})
        learn("docs", "adr", "--yes")
    assert Candidate.objects.get().status == "replaced"


def test_a_record_that_has_ended_is_not_read_again_as_accepted(checkout, learn, request):
    for status in ("Accepted", "Superseded"):
        checkout.write({"adr/0002-queue.md": nygard("Queue", status, QUEUE)})
        learn("docs", "adr", "--yes")
    model = request.getfixturevalue("model")
    model.script(answer(proposal(quote="Load.", statement="Queue jobs to spread the load.")))
    rereading.start(current_model())
    distill_due()
    assert pending() == []


def test_an_unreadable_file_is_named_and_the_rest_are_read(checkout, learn):
    checkout.write({"adr/0002-queue.md": nygard("Queue", "Accepted", QUEUE)})
    (checkout.root / "adr/0003-bad.md").write_bytes(b"# Caf\xe9 \xff\xfe")
    status, output = learn("docs", "adr", "--yes")
    assert (status, len(pending())) == (1, 1)
    assert "adr/0003-bad.md: it is not UTF-8" in output
    assert "no file or folder" in learn("docs", "nowhere")[1]


def test_learned_cards_wait_in_the_first_review_behind_the_days_own(checkout, learn, lead, project):
    records = {f"adr/{n}.md": nygard(f"Port {n}", "Accepted", f"It is 80{n}.") for n in range(25)}
    checkout.write(records)
    learn("docs", "adr", "--yes")
    own = submit(project, lead, {"statement": "Logs are JSON."}, source="proposed").candidate
    today = CardList(lead, project, QueryDict())
    assert (today.cards[0], len(today.cards), today.first_review_count) == (own, 10, 25)
