"""The hooks' own code against the application, with only the network between them left out."""

import json

import pytest

from memory_app.client import server
from memory_app.client.agents import AGENTS
from memory_app.client.errors import Unreachable
from memory_app.client.hooks import cache, run
from memory_app.client.hooks.calls import Call
from memory_app.client.settings import load_settings, save_settings
from memory_app.common.repository import find_repository
from memory_app.recall import absence, maintenance, vectors
from memory_app.recall.items import load_words
from memory_app.recall.models import Phrases, Receipt
from review.actions import notes, undoing
from tests.client.laptop import SECRET, make_repository, say, write_lines
from tests.recall.helpers import ANYWAY, CENTS, PNPM, REDIS, fresh, many

TASK = "make the integration tests pass without Redis running"
SLOTS = "Close forked connections, or Postgres says remaining connection slots are reserved."
ERROR = "FATAL: remaining connection slots are reserved for superusers"


@pytest.fixture
def hook(tmp_path, monkeypatch, project, developer, with_token):
    """hook(moment, agent, **payload) -> the answer as text. `hook.queries` went to the server."""
    monkeypatch.setenv("HOME", str(tmp_path))
    checkout = make_repository(tmp_path / "shop", "git@example.com:acme/shop.git")
    settings, client = load_settings(), with_token(developer)
    settings.tokens["http://memory"] = "unused"
    settings.repositories[find_repository(checkout).key] = {
        "url": "http://memory",
        "project": "shop",
    }
    save_settings(settings)

    def send(connection, method, path, *arguments, **options):
        hook.queries.append(path)
        response = client.get(path)
        if hook.too_late:
            raise Unreachable("No answer in time.")
        return response.status_code, response.content

    def hook(moment, agent="claude-code", **payload):
        payload = {"session_id": "s1", "cwd": str(checkout), **payload}
        answer = run.handle(Call(AGENTS[agent], payload), moment)
        return json.dumps(answer) if answer else ""

    hook.queries, hook.too_late = [], False
    monkeypatch.setattr(server, "send", send)
    monkeypatch.setattr(cache, "BACK_OFF", 0)
    monkeypatch.setattr(run.state, "start_uploader", lambda: None)
    return hook


@pytest.fixture
def large(project, write):
    """A memory that has outgrown its budget."""
    project.budget = 700
    project.save(update_fields=["budget"])
    write(CENTS, delivery="rule")
    many(write, 12, reason="A long reason that takes up room. " * 7)
    return write(REDIS, topic="testing/redis", confidence=1)


def served():
    return [note for receipt in Receipt.objects.order_by("pk") for note in receipt.note_ids]


def test_a_memory_within_its_budget_comes_whole_and_never_again(hook, write):
    write(REDIS)
    assert REDIS in hook("start")
    assert hook("prompt", prompt=TASK) == hook("start", source="resume") == ""
    write(PNPM)
    resumed = hook("start", source="resume")
    assert (PNPM in resumed, REDIS in resumed) == (True, False)
    assert REDIS in hook("start", source="compact")


@pytest.mark.parametrize(("budget", "sent"), [(2000, 0), (2050, 41)])
def test_the_budget_also_counts_terse_notes(hook, project, write, budget, sent):
    project.budget = budget
    project.save(update_fields=["budget"])
    many(write, 40)
    assert hook("start").count("- [n-") == 40
    write(REDIS)
    assert hook("start", session_id="s2").count("- [n-") == sent


def test_the_files_being_changed_do_not_answer_a_greeting_or_a_new_task(
    hook, large, write, tmp_path
):
    note = "In refund_ledger.py, the payout webhook retries a chargeback each morning."
    for statement in [note, *(f"Gizmo{n} is painted in shade{n}." for n in range(4))]:
        write(statement, paths=["*.py"], answers=ANYWAY)
    changed = "refund_ledger_payout_webhook_chargeback.py"
    (tmp_path / "shop" / changed).touch()
    hook("start")
    assert changed in hook.queries[0]
    assert hook("prompt", prompt="good morning") == hook("prompt", prompt="continue") == ""
    task = (
        "this morning, tidy the wording, colours, icons, spacing and order of each onboarding "
        "checklist, summary, footer, banner and tooltip"
    )
    assert hook("prompt", prompt=task) == ""


def test_a_large_memory_starts_lean_and_a_later_prompt_brings_its_note(hook, large, write):
    general = write(PNPM)
    Phrases.objects.create(note=general, fingerprint=general.revision.fingerprint, any_task=True)
    start = hook("start")
    assert (CENTS in start, PNPM in start, "Widget" in start) == (True, True, False)
    assert "Areas: area0 (4), area1 (4), area2 (4), testing (1)." in start
    assert hook("prompt", prompt="Good morning") == ""
    assert REDIS in hook("prompt", prompt=TASK)
    assert hook("prompt", prompt="continue") == hook("prompt", prompt=TASK) == ""
    assert [r.reasons for r in Receipt.objects.order_by("pk")] == ["rule any", "task"]


@pytest.mark.model
def test_a_task_finds_a_note_by_the_meaning_of_its_phrases(
    hook, large, write, settings, monkeypatch
):
    settings.MEMORY_EMBEDDINGS = True
    monkeypatch.setattr(vectors, "_loaded", None)
    maintenance.download_model()
    task = "give customers their money back when they send an item back"
    note = write("Ask Finance for a sandbox key first.")
    maintenance.embed_missing()
    hook("start")
    assert hook("prompt", prompt=task) == ""
    phrases = ["refund a payment", "reimburse a buyer", "return a purchase"]
    Phrases.objects.create(note=note, fingerprint=note.revision.fingerprint, phrases=phrases)
    maintenance.embed_missing()
    maintenance.forget()  # which must keep the vector of the phrases
    assert note.public_id in hook("prompt", prompt=task)
    hook("start", session_id="s2")
    assert note.public_id in hook("prompt", session_id="s2", prompt="refund order 35")
    assert hook("prompt", prompt="what is the weather like in Lisbon during late October?") == ""


def test_callers_that_cannot_ask_again_get_a_full_budget(hook, large):
    assert "Widget" in hook("start", "cursor")
    hook("start")
    assert "Widget" in hook("prompt", prompt="<private-session> Go")
    hook("start", session_id="s2")
    hook.too_late = True
    assert "Widget" in hook("start", session_id="s3")  # from the cache


def test_a_short_prompt_stands_for_the_task_before_it(hook, large, write):
    hook("start")
    hook("prompt", prompt="rename the columns of the invoice export")
    write("The invoice export keeps its columns in order.")
    assert "keeps its columns" in hook("prompt", prompt="yes, go on")


def test_after_compaction_a_short_task_is_still_the_current_one(hook, large, write):
    rename = write("Rename a database column in three releases.")
    hook("start")
    for prompt in (f"{TASK}, on every laptop", "rename the customer database column", "go on"):
        hook("prompt", prompt=prompt)
    assert rename.public_id in hook("start", source="compact")


def test_a_note_that_an_undo_brings_back_is_sent_again(hook, large, lead):
    hook("start")
    hook("prompt", prompt=TASK)
    suspension = notes.suspend(fresh(large), lead, "It is mocked now.")
    assert "withdrawn as wrong" in hook("prompt", prompt="go on")
    undoing.undo(suspension, lead)
    assert REDIS in hook("prompt", prompt="go on")

    other = "The integration tests need Redis running in Docker."
    edit = notes.edit(fresh(large), lead, {"statement": other})
    assert other in hook("prompt", prompt="go on")
    undoing.undo(edit, lead)
    assert REDIS in hook("prompt", prompt="go on")
    assert hook("prompt", prompt="go on") == ""


def test_a_start_from_the_cache_leaves_the_budget_to_the_tasks(hook, large, write):
    hook("start")
    write(SLOTS, reason="A long reason that takes up room. " * 7)
    hook.too_late = True
    assert "out of reach" in hook("start", session_id="s2")
    hook.too_late = False
    assert SLOTS in hook("prompt", session_id="s2", prompt="close the forked Postgres connections")


def test_a_scope_that_is_new_since_the_start_is_asked_about(hook, write):
    hook("start")
    write(CENTS, delivery="rule", paths=["mobile/**"])
    assert hook("prompt", prompt="go on") == ""
    assert CENTS in hook("touch", tool_input={"file_path": "mobile/App.tsx"})


def test_a_path_or_an_error_that_got_no_answer_is_asked_about_again(hook, large, write):
    write(SLOTS, kind="incident")
    write(PNPM, paths=["web/**"])
    hook("start")
    for moment, payload, note in [
        ("touch", {"tool_input": {"file_path": "web/a.ts"}}, PNPM),
        ("failure", {"tool_input": {"command": "pytest"}, "error": ERROR}, SLOTS),
    ]:
        hook.too_late = True
        assert hook(moment, **payload) == ""
        hook.too_late = False
        assert note in hook(moment, **payload)


def test_a_rule_approved_in_mid_session_comes_with_the_next_prompt(hook, write):
    hook("start")
    write(CENTS, delivery="rule")
    assert CENTS in hook("prompt", prompt="go on")


def test_a_first_touch_brings_the_scoped_notes_that_fit_the_work(hook, large, write):
    many_in_scope = [f"Gizmo{n} is painted in shade{n}." for n in range(5)]
    for statement in [*many_in_scope, "Refunds are booked by the ledger service."]:
        write(statement, paths=["billing/**"], answers=ANYWAY)
    write("Thumbnails are cached.", paths=["media/**"])
    hook("start")
    hook.too_late = True
    hook("prompt", prompt="let support staff issue partial refunds")
    hook.too_late = False
    touched = hook("touch", tool_input={"file_path": "billing/api.py"})
    assert ("ledger service" in touched, "Gizmo" in touched) == (True, False)
    assert "Thumbnails" in hook("touch", tool_input={"file_path": "media/a.py"})


def test_one_budget_covers_the_session_and_keeps_room_for_an_error(hook, large, write):
    write(SLOTS, kind="incident")
    hook("start")
    for n in range(12):
        hook("prompt", prompt=f"move widget{n} out of gadget{n} into the new shared module")
    receipts = list(Receipt.objects.all())
    assert 3 < len(served()) < 12
    assert receipts[-1].left_out
    assert SLOTS in hook("failure", tool_input={"command": "pytest"}, error=ERROR)


def test_the_agent_is_told_once_that_its_budget_is_running_low(hook, large):
    sent = [hook("start")]
    sent += [hook("prompt", prompt=f"move widget{n} out of gadget{n} at last") for n in range(12)]
    assert "".join(sent).count("nearly used up") == 1
    assert "nearly used up" not in sent[0]


def test_a_start_whose_rules_take_the_budget_says_so(hook, large, write):
    for subject in "Invoices", "Coupons", "Parcels":
        write(f"{subject} are numbered.", reason="So it is. " * 45, delivery="rule", answers=ANYWAY)
    assert "nearly used up" in hook("start")


@pytest.mark.parametrize("who", [{"agent_id": "a1"}, {"agent": "cursor"}])
def test_rules_that_overflow_one_hooks_output_come_with_the_next(hook, project, write, who):
    project.budget = 8000
    project.save(update_fields=["budget"])
    rules = many(write, 24, delivery="rule", reason="So it is. " * 45)
    hook("start", who.get("agent", "claude-code"))
    first = hook("subagent" if "agent_id" in who else "touch", **who)
    sent = first + hook("touch", **who)
    assert first.count("- [n-") < len(rules) == sent.count("- [n-")
    hook.queries.clear()
    assert (hook("touch", **who), hook.queries) == ("", [])


def test_a_fork_keeps_its_budget_while_it_might_be_a_private_sessions(hook, large, tmp_path):
    hook("prompt", session_id="other", prompt="<private-session>")
    fork = {"transcript_path": str(tmp_path / "s1.jsonl")}
    assert hook("start", source="fork", **fork) == hook("prompt", prompt="hi", **fork) == ""
    say(tmp_path / "s1.jsonl", "hi")
    sent = hook("prompt", prompt=TASK, **fork)
    assert (CENTS in sent, REDIS in sent, "Widget" in sent) == (True, True, False)


def causes(receipt):
    absent = absence.absent_from(receipt)
    load_words([each.item for each in absent])
    return {each.item.statement: each.cause for each in absent}


def test_a_receipt_blames_the_budget_for_every_note_that_a_new_session_would_get(hook, large):
    task = "tidy " + ", ".join(f"widget{n} and gadget{n}" for n in range(8))
    hook("start")
    hook("prompt", prompt=task)
    found = causes(Receipt.objects.latest("pk"))
    unsent = {found.get(f"Widget{n} belongs to gadget{n}.") for n in range(8)} - {None}
    assert unsent == {absence.HELD_BACK}
    loose = "see whether Redis could cache the sitemap, footer, banner and tooltip of the tests"
    hook("start", session_id="s2")
    assert REDIS in hook("prompt", session_id="s2", prompt=loose)
    assert hook("prompt", prompt=loose) == ""
    assert causes(Receipt.objects.filter(session="s1").latest("pk"))[REDIS] == absence.HELD_BACK


def test_receipts_know_what_a_resumed_session_still_holds(hook, write):
    write(REDIS)
    hook("start")
    assert hook("start", source="resume") == ""
    assert Receipt.objects.count() == 1
    write(PNPM)
    assert PNPM in hook("start", source="resume")
    write(CENTS, delivery="rule")
    assert CENTS in hook("prompt", prompt="go on")
    for receipt in Receipt.objects.order_by("pk")[1:]:
        assert causes(receipt)[REDIS] == "It had been sent already."


def test_the_preview_shows_what_a_session_gets(hook, large, lead, client):
    task = "tidy " + ", ".join(f"widget{n} and gadget{n}" for n in range(8))
    answers = hook("start"), hook("prompt", prompt=task)
    client.force_login(lead)
    page = client.get("/p/shop/memory/preview/", {"agent": "claude-code", "task": task})
    assert [memory.text.strip() for _, memory in page.context["steps"]] == [
        json.loads(answer)["hookSpecificOutput"]["additionalContext"] for answer in answers
    ]


FAILURES = {
    "claude-code": lambda code: {"error": f"Exit code {code}\n{ERROR}"} if code else {},
    "codex": lambda code: {"tool_response": ERROR, "tool_use_id": f"call{code}"},
    "gemini": lambda code: {
        "tool_response": {"llmContent": f"Output: {ERROR}" + f"\nExit Code: {code}" * bool(code)}
    },
    "copilot": lambda code: {
        "toolResult": {"textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code {code}>"}
    },
    "cursor": lambda code: {"tool_output": json.dumps({"exitCode": code, "stdout": ERROR})},
}


@pytest.mark.parametrize("agent", FAILURES)
def test_a_failed_command_brings_the_incident_and_nothing_else(hook, write, tmp_path, agent):
    ends = [{"id": f"call{code}", "exit_code": code} for code in (0, 1)]
    common = {
        "tool_input": {"command": f"TOKEN={SECRET} pytest"},
        "transcript_path": str(write_lines(tmp_path / "rollout.jsonl", *ends)),
    }
    hook("start", agent)
    hook("touch", agent)
    write(SLOTS, kind="incident")
    write("Connection slots are reserved for superusers.", kind="fact", answers=ANYWAY)
    write(REDIS, kind="environment")
    assert hook("touch", agent, **common, **FAILURES[agent](0)) == ""
    answer = hook("touch", agent, **common, **FAILURES[agent](1))
    assert (SLOTS in answer, answer.count("[n-")) == (True, 1)
    assert SECRET not in str(hook.queries)
    assert "FATAL" not in str(list(Receipt.objects.values()))


def test_claude_codes_sub_agents_each_get_a_start_and_their_own_tasks_notes(hook, large):
    hook("start")
    assert REDIS in hook("prompt", prompt=TASK)
    for kind, task in ("Plan", TASK), ("Explore", "list the folders"):
        hook("delegate", tool_name="Agent", tool_input={"subagent_type": kind, "prompt": task})
    explorer = hook("subagent", agent_id="a1", agent_type="Explore")
    planner = hook("subagent", agent_id="a2", agent_type="Plan")
    assert [CENTS in explorer, REDIS in explorer] == [True, False]
    assert [CENTS in planner, REDIS in planner] == [True, True]
    assert hook("prompt", prompt=TASK) == ""


def test_sub_agents_of_one_type_get_their_own_tasks_notes_in_whatever_order_they_start(
    hook, large, write, tmp_path
):
    write(PNPM, paths=["web/**"])
    tasks = {"a1": TASK, "a2": "list the folders"}
    hook("start")
    for task in tasks.values():
        hook("delegate", tool_name="Agent", tool_input={"subagent_type": "Plan", "prompt": task})
    sent = {own: hook("subagent", agent_id=own, agent_type="Plan") for own in ("a2", "a1")}
    read = {"tool_input": {"file_path": "web/a.ts"}, "transcript_path": str(tmp_path / "s1.jsonl")}
    for own, task in tasks.items():
        opening = {"type": "user", "message": {"content": task}}
        write_lines(tmp_path / f"s1/subagents/agent-{own}.jsonl", opening)
        sent[own] += hook("touch", agent_id=own, **read)
        assert hook("touch", agent_id=own, **read) == ""
    assert [sent["a1"].count(note) for note in (CENTS, REDIS, PNPM)] == [1, 1, 1]
    assert [sent["a2"].count(note) for note in (CENTS, REDIS, PNPM)] == [1, 0, 1]
    hook("delegate", tool_name="Agent", tool_input={"subagent_type": "Plan", "prompt": TASK})
    assert REDIS in hook("subagent", agent_id="a3", agent_type="Plan")


def meanwhile(monkeypatch, other_hook):
    """Run another hook while the next request is under way. Its answer lands in the list."""
    send, answers = server.send, []

    def slow_send(*arguments, **options):
        monkeypatch.setattr(server, "send", send)
        answers.append(other_hook())
        return send(*arguments, **options)

    monkeypatch.setattr(server, "send", slow_send)
    return answers


def test_sub_agents_that_ask_at_once_do_not_forget_what_each_other_had(hook, large, monkeypatch):
    hook("start", "codex")
    second = meanwhile(monkeypatch, lambda: hook("prompt", "codex", agent_id="a2", prompt=TASK))
    assert REDIS in hook("prompt", "codex", agent_id="a1", prompt=TASK)
    assert REDIS in second[0]
    for own in "a1", "a2":
        assert hook("prompt", "codex", agent_id=own, prompt=TASK) == ""


def test_parallel_tool_calls_send_a_note_once_however_slow_the_server(
    hook, large, write, monkeypatch
):
    write(PNPM, paths=["web/**"])
    hook("start")
    monkeypatch.setitem(run._PATIENCE, "touch", 0.05)
    second = meanwhile(monkeypatch, lambda: hook("touch", tool_input={"file_path": "web/b.ts"}))
    assert (hook("touch", tool_input={"file_path": "web/a.ts"}) + second[0]).count(PNPM) == 1


def test_what_geminis_last_running_sub_agent_reads_is_not_the_sessions(hook, large, write):
    write(PNPM, paths=["web/**"])
    call = {"tool_name": "invoke_agent", "tool_input": {"prompt": "list the folders"}}
    hook("start", "gemini")
    for moment in "delegate", "delegate", "touch":
        hook(moment, "gemini", **call)
    assert PNPM in hook("touch", "gemini", tool_input={"file_path": "web/a.ts"})
    hook("touch", "gemini", **call)
    assert PNPM in hook("touch", "gemini", tool_input={"file_path": "web/a.ts"})


def test_copilots_sub_agents_belong_to_the_session_and_are_as_private(hook, large):
    def delegate(parent, own):
        ids = {"session_id": None, "agentId": own, "parentAgentId": parent}
        start = hook("subagent", "copilot", sessionId=parent, **ids)
        context = json.loads(start)["additionalContext"]
        return start + hook(
            "prompt", "copilot", sessionId=own, prompt=f"{context}\n\n{TASK}", **ids
        )

    hook("start", "copilot")
    for parent, own in ("s1", "a1"), ("a1", "a2"):
        sent = delegate(parent, own)
        assert (sent.count(CENTS), sent.count(REDIS)) == (1, 1)
    assert set(Receipt.objects.values_list("session", flat=True)) == {"s1"}
    hook("prompt", "copilot", prompt="<private-session>")
    hook.queries.clear()
    delegate("a2", "a3")
    assert "integration" not in str(hook.queries)


def test_geminis_sub_agent_gets_memory_in_its_task(hook, large):
    hook("start", "gemini")
    call = {"tool_name": "invoke_agent", "tool_input": {"agent_name": "helper", "prompt": TASK}}
    arguments = json.loads(hook("delegate", "gemini", **call))["hookSpecificOutput"]["tool_input"]
    assert arguments["agent_name"] == "helper"
    assert all(words in arguments["prompt"] for words in (CENTS, REDIS, TASK))
    hook("touch", "gemini", **call)
    assert REDIS in hook("prompt", "gemini", prompt=TASK)


def test_what_gemini_discards_after_clear_comes_with_the_next_prompt(hook, large):
    assert (hook("start", "gemini", source="clear"), served()) == ("", [])
    answer = hook("prompt", "gemini", prompt=TASK)
    assert (CENTS in answer, REDIS in answer, len(served())) == (True, True, 2)


def test_cursors_start_does_not_count_until_a_tool_call_repeats_it(hook, write):
    note = write(PNPM)
    assert (PNPM in hook("start", "cursor"), served()) == (True, [])
    assert (PNPM in hook("touch", "cursor"), served()) == (True, [note.public_id])
    assert hook("touch", "cursor") == ""


def test_an_answer_that_came_too_late_is_taken_back_and_sent_again(hook, large):
    hook("start")
    hook.too_late = True
    assert hook("prompt", prompt=TASK) == ""
    hook.too_late = False
    assert REDIS in hook("prompt", prompt="go on")
    assert served().count(large.public_id) == 1


def test_a_sub_agent_does_not_use_up_the_sessions_notice(hook, write, lead):
    note = write(PNPM)
    hook("start", "codex")
    notes.archive(fresh(note), lead, wrong=True)
    assert "withdrawn" not in hook("subagent", "codex", agent_id="a1")
    assert "withdrawn" in hook("prompt", "codex", prompt="go on")
