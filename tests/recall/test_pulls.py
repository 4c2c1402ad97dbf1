from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memory_app.notes.marks import mark
from memory_app.notes.models import Reference, Revision
from memory_app.recall import catalogue, indexes, links
from memory_app.recall.maintenance import forget
from memory_app.recall.models import Conflict, Receipt
from memory_app.recall.pulls import PullOptions, preview
from memory_app.recall.receipts import Caller
from memory_app.recall.search import former_notes
from memory_app.text.strings import estimate_tokens
from memory_app.transcripts.served import strip_served
from review.actions import notes, sharing
from tests.recall.helpers import ANYWAY, CENTS, PNPM, REDIS, fresh, ids, many, second_project

URL = "/api/v1/projects/shop/memory"


def test_rules_come_first_then_the_handoff_then_notes_by_area(write, with_token, viewer):
    write(REDIS, topic="testing/redis", reason="They use real queues")
    write(PNPM, topic="build/pnpm", paths=["web/**"])
    write("Finish the refund form.", kind="handoff")
    rule = write(CENTS, delivery="rule")
    response = with_token(viewer).get(URL)
    text = response.content.decode()
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    headings = [line for line in text.splitlines() if line.startswith("## ")]
    assert headings == ["## Rules", "## Handoff", "## Notes: build", "## Notes: testing"]
    assert f"- [{rule}] {CENTS} (scope: all)\n" in text
    assert "(scope: `web/**`)" in text
    assert "Why: They use real queues." in text
    assert strip_served(text).strip() == ""


def test_the_very_next_pull_reflects_each_decision(write, lead, developer, pull):
    assert pull()["ids"] == []
    note = write(PNPM)
    assert pull()["ids"] == ids(note)
    notes.edit(note, lead, {"statement": "Use pnpm 9 to install packages."})
    assert "pnpm 9" in pull()["text"]
    notes.suspend(fresh(note), developer, "We moved on.")
    assert pull()["ids"] == []
    notes.restore(fresh(note), lead)
    assert pull()["ids"] == ids(note)
    notes.archive(fresh(note), lead)
    assert pull()["ids"] == []


def test_a_workaround_is_gone_after_a_day(write, pull):
    note = write("Fetch the fonts from the mirror.", kind="workaround")
    assert pull()["expires_at"] == note.revision.expires_at.isoformat()
    with time_machine.travel(timezone.now() + timedelta(hours=24, seconds=1)):
        answer = pull()
    assert (answer["ids"], answer["left_out"], answer["expires_at"]) == ([], 0, None)


def test_branch_and_developer_scopes_filter(write, pull, lead):
    on_branch, personal = write(PNPM, branch="next"), write(CENTS, developer=lead)
    assert pull()["ids"] == pull(branch="main")["ids"] == []
    assert pull(branch="next")["ids"] == ids(on_branch)
    assert pull(lead)["ids"] == ids(personal)


def test_paths_filter_and_bring_their_notes_to_the_front(write, pull):
    api, web = write(CENTS, paths=["src/api/**"]), write(PNPM, paths=["web/**", "*.ts"])
    general = write(REDIS, confidence=3)
    answer = pull(path=["src/api/views.py"])
    assert (answer["ids"], answer["globs"]) == (ids(api, general), ["*.ts", "web/**"])
    assert pull(path=["lib/cart.ts"])["ids"] == ids(web, general)
    assert set(pull()["ids"]) == set(ids(api, web, general))


def test_search_only_notes_are_never_pulled(write, pull):
    write(PNPM, delivery="search")
    assert pull()["ids"] == pull(task="install packages with pnpm")["ids"] == []


def test_only_the_budget_limits_the_notes_that_follow_the_rules_and_pins(write, pull):
    fixed = write(CENTS, delivery="rule"), write(PNPM, pinned=True, confidence=1)
    many(write, 33)
    assert len(pull()["ids"]) == 35
    answer = pull(budget=500)
    assert (answer["ids"][:2], len(answer["ids"]) + answer["left_out"]) == (ids(*fixed), 35)
    assert 480 < estimate_tokens(answer["text"]) <= 500
    assert f"> {answer['left_out']} more notes were left out" in answer["text"]


def test_the_budget_holds_on_the_final_text_at_every_size(project, write, lead):
    many(write, 11, reason="Größe zählt: 日本語も")
    member = project.memberships.get(user=lead)
    sizes = set()
    for budget in range(25, 420):
        memory = preview(member, Caller(), PullOptions(budget=budget))
        assert estimate_tokens(memory.text) <= budget
        assert len(memory.items) + memory.file.left_out == 11
        sizes.add(len(memory.items))
    assert {0, 5, 11} <= sizes


def test_rules_overrun_a_small_budget_and_say_so_but_never_max_bytes(write, pull):
    rules = many(write, 6, delivery="rule")
    write(PNPM)
    answer = pull(budget=50)
    assert answer["ids"] == ids(*rules)
    assert "exceed the budget of 50 tokens. 1 more note was left out" in answer["text"]
    cut = pull(max_bytes=700)
    assert len(cut["text"].encode()) <= 700
    assert 0 < len(cut["ids"]) < 6
    assert "exceed" not in cut["text"]


def test_marks_change_the_order(write, pull):
    first, second = write(PNPM), write(CENTS)
    assert pull()["ids"] == ids(second, first)
    mark(first, people=3)
    assert pull()["ids"] == ids(first, second)
    mark(first, flagged=1)
    assert pull()["ids"] == ids(second, first)


def test_the_same_inputs_give_the_same_bytes_whatever_the_time_or_cache(write, with_token, lead):
    client = with_token(lead)
    client.get(URL)
    for note in many(write, 23)[::5]:
        client.get(URL)
        notes.confirm(note, lead)
    first = client.get(URL)
    forget()
    with time_machine.travel(timezone.now() + timedelta(days=40)):
        assert client.get(URL).content == first.content
        assert client.get(URL, headers={"If-None-Match": first["ETag"]}).status_code == 304
    write(CENTS, delivery="rule")
    assert client.get(URL, headers={"If-None-Match": first["ETag"]}).status_code == 200


def test_a_task_keeps_the_rules_and_only_the_notes_that_fit(write, pull):
    rule, redis, _ = write(CENTS, delivery="rule"), write(REDIS), write(PNPM)
    answer = pull(task="the integration tests cannot reach Redis")
    assert (answer["ids"], answer["left_out"]) == (ids(rule, redis), 1)


def test_no_note_is_sent_twice_in_one_context(write, pull):
    redis = write(REDIS, paths=["tests/**"])
    start = {"session": "s1", "path": ["web/cart.ts"]}
    prompt = {"session": "s1", "moment": "prompt", "task": "integration tests and Redis"}
    touch = {"session": "s1", "moment": "touch", "path": ["tests/test_cart.py"]}
    assert pull(**start)["ids"] == []
    assert pull(**prompt)["ids"] == ids(redis)
    assert pull(**prompt)["text"] == pull(**touch)["text"] == ""
    pull(**start)  # after compaction
    assert pull(**touch)["ids"] == ids(redis)


def test_nothing_is_sent_when_nothing_is_relevant(write, pull):
    write(REDIS)
    assert pull(session="s", moment="prompt", task="recolour the logo")["text"] == ""
    assert pull(session="s", moment="touch", path=["a.py"])["text"] == ""
    assert not Receipt.objects.exists()


def test_a_pull_does_not_wait_for_the_index(write, pull, monkeypatch):
    written = write(REDIS), write(PNPM)
    forget()
    monkeypatch.setattr(indexes, "QUICK_CHANGES", 1)
    assert set(pull(task="Redis for integration tests")["ids"]) == set(ids(*written))


def test_only_one_side_of_a_known_conflict_is_served(project, write, lead, pull, search):
    older, newer = write(PNPM), write("Use yarn to install packages.", answers=ANYWAY)
    conflict = Conflict.objects.create(
        project=project, revision=older.revision, other=newer.revision
    )
    assert pull()["ids"] == search("install packages")["ids"] == ids(newer)
    notes.pin(older, lead)
    assert pull()["ids"] == ids(older)
    conflict.delete()
    assert pull()["ids"] == ids(older, newer)


def test_a_conflict_lapses_when_a_side_is_reworded(project, write, lead, pull):
    one, other = write(PNPM), write(CENTS)
    Conflict.objects.create(project=project, revision=one.revision, other=other.revision)
    assert len(pull()["ids"]) == 1
    notes.edit(one, lead, {"statement": REDIS})
    assert len(pull()["ids"]) == 2


def test_a_context_that_holds_one_side_never_gets_the_other(project, write, pull):
    loser, winner = write(PNPM), write(CENTS, paths=["api/**"])
    Conflict.objects.create(project=project, revision=loser.revision, other=winner.revision)
    assert pull(session="s", path=["web/a.ts"])["ids"] == ids(loser)
    assert pull(session="s", moment="touch", path=["api/a.py"])["ids"] == []


def test_a_note_that_contradicts_a_reference_is_held_back(project, write, pull):
    note = write(PNPM)
    reference = Reference.objects.create(project=project, file="AGENTS.md", line=1, statement="x")
    Conflict.objects.create(project=project, revision=note.revision, reference=reference)
    assert pull()["ids"] == []


def test_a_shared_note_applies_everywhere_and_nothing_else_crosses(write, join, lead, pull):
    web = second_project(join, lead)
    note, _ = write(CENTS, paths=["api/**"]), write(PNPM)
    sharing.share(note, [web], lead)
    answer = pull(lead, "web", path=["pages/cart.ts"])
    assert answer["ids"] == ids(note)
    assert "api/**" not in answer["text"]
    notes.archive(fresh(note), lead)
    assert pull(lead, "web")["ids"] == []


def test_the_repository_block_is_the_same_for_everyone(write, developer, pull):
    common = write(CENTS), write(REDIS)
    write(PNPM, developer=developer)
    write("Ship it behind a flag.", branch="next")
    write("Finish the refund form.", kind="handoff")
    block = pull(audience="repository", branch="next")
    assert set(block["ids"]) == set(ids(*common))
    mark(common[0], helped=5)
    assert pull(audience="repository")["text"] == block["text"]


def test_as_of_gives_what_was_published_then(write, lead, pull, search):
    before = timezone.now()
    old, brief = write(PNPM), write(REDIS, kind="workaround")
    then = timezone.now()
    with time_machine.travel(then + timedelta(days=3)):
        notes.archive(old, lead)
        new = write(CENTS)
        assert set(pull(as_of=then.isoformat())["ids"]) == set(ids(old, brief))
        assert pull(as_of=before.isoformat())["ids"] == []
        assert search("pnpm", as_of=then.isoformat())["ids"] == ids(old)
        assert (pull()["ids"], search("pnpm")["ids"]) == (ids(new), [])


def test_text_rewritten_in_place_is_gone_after_forget(write, pull, search):
    note = write("The staging passphrase is swordfish.", topic="staging/access")
    assert search("swordfish")["ids"] == pull()["ids"] == ids(note)
    Revision.objects.update(statement="The staging passphrase is [purged].")
    forget()
    assert "swordfish" not in pull()["text"]
    assert search("swordfish")["ids"] == []


@pytest.mark.parametrize("size", [1, 35])
def test_a_warm_pull_costs_five_queries(size, write, with_token, developer):
    many(write, size)
    client = with_token(developer)
    client.get(URL, {"session": "first"})
    with CaptureQueriesContext(connection) as queries:
        client.get(URL, {"session": "second"})
    assert len(queries) == 5


def test_a_pull_records_when_the_member_last_pulled(project, developer, pull):
    pull()
    assert project.memberships.get(user=developer).last_pull_at is not None


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"moment": "prompt"}, "session"),
        ({"budget": 0}, "budget"),
        ({"as_of": "yesterday"}, "as_of"),
        ({"as_of": "0001-01-01T00:00:00+10:00"}, "as_of"),
        ({"session": "a\x00b"}, "session"),
        ({"path": ["a"] * 201}, "path"),
    ],
)
def test_bad_input_is_refused_by_name(with_token, developer, query, cause):
    response = with_token(developer).get(URL, query)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.parametrize("route", ["memory", "search?q=x"])
def test_outsiders_get_404(with_token, outsider, route):
    assert with_token(outsider).get(f"/api/v1/projects/shop/{route}").status_code == 404


def test_only_a_usable_token_for_this_project_may_pull(with_token, join, lead):
    web = second_project(join, lead)
    assert with_token(lead, project=web).get(URL).status_code == 404
    assert with_token(lead, expires_at=timezone.now()).get(URL).status_code == 401
    revoked = with_token(lead)
    lead.tokens.update(revoked_at=timezone.now())
    assert revoked.get(URL).status_code == 401
    client = with_token(lead, expires_at=timezone.now() + timedelta(days=1))
    assert client.get(URL).status_code == 200
    lead.is_active = False
    lead.save()
    assert client.get(URL).status_code == 401


def test_a_look_at_the_future_hides_no_scoped_note_from_the_next_pull(project, lead, write):
    note = write(PNPM, kind="workaround", paths=["web/**"])
    member = project.memberships.get(user=lead)
    preview(member, Caller(), PullOptions(as_of=timezone.now() + timedelta(days=2)))
    memory = preview(member, Caller(), PullOptions(paths=["web/cart.ts"]))
    assert [item.id for item in memory.items] == ids(note)


def test_a_process_keeps_only_the_projects_used_last(write, join, lead, pull, monkeypatch):
    monkeypatch.setattr(catalogue, "MOST_PROJECTS", 1)
    note, web = write(PNPM), second_project(join, lead)
    pull(lead, "web")
    assert list(catalogue._catalogues) == [web.public_id]
    assert pull()["ids"] == ids(note)


@pytest.mark.parametrize("part", ["none", "former notes", "mentions"])
def test_what_a_project_holds_beside_live_notes_counts_towards_the_bound(
    project, write, join, lead, monkeypatch, part
):
    monkeypatch.setattr(catalogue, "MOST_NOTES", 1)
    monkeypatch.setattr(links, "MENTIONS_PER_NOTE", 1)
    write("Payments live in `src/pay.py`.")
    old, web = write(PNPM), second_project(join, lead)
    notes.archive(old, lead)
    shop = catalogue.catalogue_of(project)
    if part == "former notes":
        shop.part(former_notes).current()
    elif part == "mentions":
        shop.part(links.Graph).reach({})
    catalogue._catalogues.pop(web.public_id, None)  # the bound is applied when one loads
    catalogue.catalogue_of(web)
    assert (project.public_id in catalogue._catalogues) == (part == "none")
