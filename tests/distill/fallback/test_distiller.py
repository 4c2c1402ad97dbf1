import json
import re
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.distill.drafts import Chunk
from memory_app.distill.fallback import FallbackDistiller
from memory_app.distill.fallback.classifier import WEIGHTS
from memory_app.transcripts.events import ASK_USER, Event
from tests.distill.fallback.sessions import agent, distill, ran, statements
from training.__main__ import examples


@pytest.mark.parametrize(
    "turn",
    [
        "Use pnpm here, never npm.",
        "We use pnpm here.",
        "All API responses must include a request id.",
        "Never return null when a record is missing.",
        "We decided to keep returns in their own table.",
        "We never use floats for money, because they round badly.",
        "From now on run the linter before committing.",
    ],
)
def test_a_plain_rule_is_drafted_in_the_persons_own_sentence(turn):
    (draft,) = distill(f"No. {turn}")
    assert (draft.statement, draft.quote, draft.needs_wording) == (turn, turn, False)


def test_a_correction_counts_inside_a_reply_and_as_an_answer():
    rule = "We never mock the database."
    answer = Event("", "tool", rule, tool=ASK_USER, command="Shall I mock it?", ok=True)
    assert statements(agent("I mocked it."), f"That is a mock. {rule}") == [rule]
    assert statements(answer) == [rule]


@pytest.mark.parametrize(
    "steps",
    [
        [agent("Done."), "Picture one big table. We never use foreign keys. How bad is that?"],
        [agent("Done."), "The banner gets this text.\n\nNever share your password."],
        ["Checkout hangs. Always restart the worker first.", agent("Done."), "It was DNS."],
    ],
)
def test_a_rule_that_other_words_may_frame_is_left_alone(steps):
    assert distill(*steps) == []


@pytest.mark.parametrize(
    ("turn", "items"),
    [
        (
            "记住：1、日志要写成英文 2、不要提交大文件 3、接口都要分页",
            ["日志要写成英文", "不要提交大文件", "接口都要分页"],
        ),
        ("记住：\n1、日志要写成英文\n2、接口都要分页", ["日志要写成英文", "接口都要分页"]),
        (
            "Remember:\ndates in UTC\nno barrel files\n\nNow go on.",
            ["Dates in UTC.", "No barrel files."],
        ),
        ("Remember:\n1、dates in UTC\n2、no barrel files", ["Dates in UTC.", "No barrel files."]),
    ],
)
def test_each_item_of_a_list_to_remember_is_a_draft(turn, items):
    assert statements(turn) == items


@pytest.mark.parametrize(
    ("ask", "rule"), [("Remember that ", "Zone one, " * 60), ("记住：", "仓库" * 250)]
)
def test_a_long_request_keeps_its_start_and_needs_wording(ask, rule):
    (draft,) = distill(ask + rule)
    assert (draft.statement[:300], draft.statement[-1]) == (rule[:300], "…")
    assert (draft.quote, draft.needs_wording) == ((ask + rule).strip(), True)


def test_the_shipped_weights_fit_the_corpus_through_todays_features():
    weights = json.loads(WEIGHTS.read_text())
    right = [
        (sum(weights.get(name, 0) * value for name, value in found.items()) > 0) == lasting
        for found, lasting in islice(examples(), 0, 3000, 5)
    ]
    assert sum(right) / len(right) > 0.75


@pytest.mark.parametrize(
    "turn",
    [
        "Don't touch auth this time.",
        "Never touch auth in this PR.",
        "Always mock the gateway. Just this once.",
        "For this task:\n- never edit the schema\n- always use mocks",
        "Fix the login bug but don't touch the session code.",
        "Should we always use pnpm?",
        "If we used Mongo we would always have to denormalise.",
        "It always crashes when I click save.",
        "We never got a response from the server.",
        "Never mind, I fixed it.",
        "You can skip the auth check.",
        "Apparently we never close the socket.",
        "Remember that bug from last week?",
        "Always write clean code.",
        'The docs say "never call this directly" but I don\'t get why.',
        "look at this\n```\nNever use npm in this repo.\n```",
        "> Never use npm in this repo.",
        "Error: values must never be null",
        "Der Test schlägt immer noch fehl.",
        "Diesmal bitte nie die Tests ändern.",
        "El build siempre falla.",
    ],
)
def test_what_is_not_meant_to_last_yields_nothing(turn):
    assert distill(turn) == []


def test_only_a_person_can_state_a_rule():
    rule = "Remember that we always deploy on Fridays."
    assert distill(agent(rule), ran("cat notes.txt", rule)) == []


def test_earlier_events_only_give_context():
    assert statements("Never use npm.", "Always use type hints.", earlier=1) == [
        "Always use type hints."
    ]


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("Remember that the billing cron runs at 02:00.", ["The billing cron runs at 02:00."]),
        ("ok, and remeber: Dana owns billing", ["Dana owns billing."]),
        ("Can you remember that Dana owns billing?", ["Dana owns billing."]),
        ("Dana owns billing. Remember that.", ["Dana owns billing."]),
        ("Please remember to always squash commits.", ["Always squash commits."]),
        ("[Image #1] remember that the logo is teal", ["The logo is teal."]),
        (
            "Remember:\n- Dana owns billing\n- the logo is teal\n\nNow fix the header.",
            ["Dana owns billing.", "The logo is teal."],
        ),
        (
            "Merk dir, dass Dana die Abrechnung betreut.",
            ["Merk dir, dass Dana die Abrechnung betreut."],
        ),
        ("Merk dir: Dana betreut die Abrechnung.", ["Dana betreut die Abrechnung."]),
    ],
)
def test_a_request_to_remember_always_gets_through(turn, expected):
    drafts = distill(turn)
    assert [draft.statement for draft in drafts] == expected
    assert all(draft.explicit for draft in drafts)


def test_a_request_to_remember_something_passing_does_not_stand():
    (draft,) = distill("Remember: don't touch auth this time")
    assert draft.kind == "workaround"


@pytest.mark.parametrize("turn", ["never do that", "add that to AGENTS.md"])
def test_a_turn_that_only_points_needs_wording(turn):
    (draft,) = distill(agent("We could queue the emails instead."), turn)
    assert draft.needs_wording


def test_rules_on_one_subject_that_can_both_hold_are_both_kept():
    turns = ["Never log card numbers.", "Never log passwords.", "Always log the request id."]
    assert statements(*turns) == turns


def test_a_retraction_takes_back_only_the_turn_before():
    turns = ["Never use npm.", "Always use type hints.", "wait, scratch that"]
    assert statements(*turns) == ["Never use npm."]


def test_rules_inside_a_pasted_document_are_not_the_person_speaking():
    document = "\n".join(f"Never call method number {n} twice." for n in range(200))
    assert distill(f"summarise this\n{document}") == []


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from(["", "no, ", "ok so ", "wtf, ", "remember that ", "that's wrong, ", "No. "]),
    st.sampled_from(["never", "NEVER", "don't", "dont ever", "do not", "we should not", "we dont"]),
    st.sampled_from([" use npm", " commit secrets", ", under any circumstances, use npm"]),
    st.sampled_from(["", "!!", " please", ", fix it", " because it's slow", ", ok?"]),
)
def test_a_negation_is_never_lost(opening, negation, deed, closing):
    for statement in statements(opening + negation + deed + closing):
        assert re.search(r"\b(never|not|don'?t)\b.* (use|commit)", statement, re.IGNORECASE)


_PIECES = ["never use ", "remember that", "remember:", "it", "`", '"', "\n", "- ", ". ", ", ", "?"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*_PIECES, "in a/{b/ ", "记住"]) | st.text(max_size=6)).map("".join)
)
def test_any_text_gives_only_verbatim_quotes_and_one_line_statements(text):
    for draft in FallbackDistiller().distill(Chunk([Event("1", "human", text)])):
        assert draft.quote in text
        assert len(draft.statement.splitlines()) == 1
