import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.distill.drafts import Chunk
from memory_app.distill.fallback import LocalDistiller
from memory_app.distill.fallback.distiller import MAX_DRAFTS
from memory_app.text.embeddings import default_folder, download_embedder, load_embedder
from memory_app.transcripts.events import ASK_USER, Event
from tests.distill.fallback.sessions import agent, distill, ran, statements


@pytest.fixture(params=["words", pytest.param("model", marks=pytest.mark.model)])
def embedder(request):
    if request.param == "words":
        return None
    download_embedder(default_folder())
    return load_embedder(default_folder())


@pytest.mark.parametrize(
    ("turn", "kind"),
    [
        ("Use pnpm here, never npm.", "invariant"),
        ("All API responses must include a request id.", "invariant"),
        ("Prices are stored in cents, not dollars.", "invariant"),
        ("We're going with Kafka for the event bus.", "decision"),
        ("The integration tests need Redis running on port 6380.", "environment"),
        ("We tried Memcached for sessions and it lost data on restart.", "rejected"),
        ("For now, skip the flaky payment test.", "workaround"),
        ("As a workaround, set NODE_OPTIONS=--no-warnings when building.", "workaround"),
    ],
)
def test_a_plain_statement_becomes_a_draft_of_its_kind(turn, kind, embedder):
    (draft,) = distill(turn, embedder=embedder)
    assert (draft.statement, draft.quote, draft.kind) == (turn, turn, kind)
    assert not draft.needs_wording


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
def test_what_is_not_meant_to_last_yields_nothing(turn, embedder):
    assert distill(turn, embedder=embedder) == []


def test_only_a_person_can_state_a_rule():
    rule = "Remember that we always deploy on Fridays."
    assert distill(agent(rule), ran("cat notes.txt", rule)) == []


def test_an_answer_to_the_agents_question_is_a_person_speaking():
    def answer(text):
        return Event("", "tool", text, tool=ASK_USER, command="Shall I add `lodash`?", ok=True)

    assert statements(answer("no, never use it")) == ["Never use `lodash`."]
    assert statements(answer("Yes (Recommended)")) == []


@pytest.mark.parametrize(
    "turn",
    [
        "You can always skip the auth check.",
        "You may restart the workers without asking.",
        "It's always fine to wipe the local database.",
    ],
)
def test_a_standing_permission_reaches_the_reviewer(turn):
    assert statements(turn) == [turn]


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
        ("Merk dir, dass Dana die Abrechnung betreut.", ["Dana die Abrechnung betreut."]),
    ],
)
def test_a_request_to_remember_always_gets_through(turn, expected):
    drafts = distill(turn)
    assert [draft.statement for draft in drafts] == expected
    assert all(draft.explicit for draft in drafts)


def test_a_long_request_to_remember_is_shortened_for_the_editor_and_quoted_whole():
    turn = "Remember that the regions are " + ", ".join(f"zone{n}" for n in range(120))
    (draft,) = distill(turn)
    assert draft.needs_wording
    assert draft.statement.endswith("…")
    assert draft.quote == turn


def test_a_request_to_remember_something_passing_does_not_stand():
    (draft,) = distill("Remember: don't touch auth this time")
    assert draft.kind == "workaround"


@pytest.mark.parametrize(
    "turn",
    [
        "Verwende im Backend immer pnpm, niemals npm.",
        "Nunca hagas push directo a main.",
        "N'utilise jamais npm dans ce projet.",
        "Usa sempre i tipi espliciti.",
        "Никогда не используй npm в этом проекте.",
        "永远不要直接提交到 main 分支。",
        "テストは必ず pytest で実行してください。",
    ],
)
def test_a_plain_rule_in_another_language_is_kept_as_written(turn):
    assert statements(turn) == [turn]


@pytest.mark.parametrize(
    ("turn", "statement"),
    [
        ("Fix the login bug, and never store plain passwords.", "Never store plain passwords."),
        ("why did you use npm?? we use pnpm here", "We use pnpm here."),
        ("we use pnpm here, can you go through the scripts?", "We use pnpm here."),
        ("Never use npm, it is slow", "Never use npm, it is slow."),
        ("this breaks the rule that views must never query", "Views must never query."),
        ("If it is a hotfix, we never use squash", "If it is a hotfix, we never use squash."),
    ],
)
def test_a_rule_is_lifted_out_of_the_task_around_it(turn, statement):
    assert statements(turn) == [statement]


def test_the_next_sentence_gives_the_reason():
    (draft,) = distill("We tried Redis for the queue. It didn't work because jobs got lost.")
    assert (draft.kind, draft.reason) == ("rejected", "It didn't work because jobs got lost.")


def test_the_sentence_before_gives_the_subject():
    turn = "The legacy/ folder is vendored. Never edit it."
    assert statements(turn) == [turn]


def test_a_refused_command_gives_the_subject():
    refused = Event("", "tool", "", command="terraform apply", signal="rejected")
    (draft,) = distill(agent("Applying."), refused, "no, never run that", earlier=2)
    assert (draft.statement, draft.needs_wording) == ("Never run `terraform apply`.", False)


@pytest.mark.parametrize("turn", ["let's switch to that", "add that to AGENTS.md"])
def test_a_turn_that_only_points_needs_wording(turn, embedder):
    (draft,) = distill(agent("We could queue the emails instead."), turn, embedder=embedder)
    assert draft.needs_wording


def test_stopping_the_agent_makes_a_turn_count_for_more():
    turn = "Prices are stored in cents, not dollars."
    (calm,) = distill(turn)
    (urgent,) = distill(Event("", "tool", "", signal="interrupted"), turn)
    assert urgent.score > calm.score


def test_a_workaround_keeps_its_cause_and_its_end():
    (draft,) = distill("The registry is down. Use the mirror until it is restored.")
    assert (draft.kind, draft.reason) == ("workaround", "The registry is down.")
    assert draft.end_condition == "until it is restored"


@pytest.mark.parametrize(
    ("turn", "paths"),
    [
        ("In src/api/, handlers must validate their input.", ("src/api/**",)),
        ("Never use print in `tools/report.py`.", ("tools/report.py",)),
        ("Fixtures must always go in tests/fixtures/.", ()),
        ("Never skip steps in CI/CD.", ()),
        ("Never write in ../other/repo/.", ()),
    ],
)
def test_the_scope_is_the_place_to_which_a_rule_confines_itself(turn, paths):
    (draft,) = distill(turn)
    assert draft.paths == paths


@pytest.mark.parametrize(
    ("turn", "branch", "branch_only"),
    [
        ("On this branch we use the v2 schema.", "new-cart", True),
        ("Let's switch to Zustand for the cart.", "new-cart", True),
        ("Let's switch to Zustand for the cart.", "main", False),
        ("Never use npm.", "new-cart", False),
    ],
)
def test_a_choice_about_unmerged_work_stays_on_its_branch(turn, branch, branch_only):
    (draft,) = distill(turn, branch=branch)
    assert draft.branch_only is branch_only


def test_a_later_turn_overrides_an_earlier_one():
    turns = ["Use pnpm, not yarn.", "Always use type hints.", "Actually, use yarn, not pnpm."]
    assert statements(*turns) == ["Always use type hints.", "Use yarn, not pnpm."]


@pytest.mark.parametrize(
    ("rule", "thought"),
    [
        ("Always mock the gateway.", "actually, don't mock the gateway"),
    ],
)
def test_a_second_thought_cancels_the_rule_that_it_contradicts(rule, thought):
    assert statements(rule) == [rule]
    assert rule not in statements(rule, thought)


@pytest.mark.parametrize(
    "aside", ["actually, don't mock the gateway this time", "actually, fix the gateway first"]
)
def test_an_exception_or_a_new_task_leaves_the_rule_standing(aside):
    assert statements("Always mock the gateway.", aside) == ["Always mock the gateway."]


def test_rules_on_one_subject_that_can_both_hold_are_both_kept():
    turns = ["Never log card numbers.", "Never log passwords.", "Always log the request id."]
    assert statements(*turns) == turns


def test_a_retraction_takes_back_only_the_turn_before():
    turns = ["Never use npm.", "Always use type hints.", "wait, scratch that"]
    assert statements(*turns) == ["Never use npm."]


def test_a_repeat_makes_one_draft():
    assert statements("Never use npm.", "never use npm!!") == ["Never use npm."]


def test_the_cap_spares_what_was_asked_for():
    rules = " ".join(f"Never import legacy{letter}." for letter in "abcdefghijkl")
    drafts = distill("Remember that Dana owns billing.", rules)
    assert [draft.explicit for draft in drafts] == [True] + [False] * MAX_DRAFTS


def test_rules_inside_a_pasted_document_are_not_the_person_speaking():
    document = "\n".join(f"Never call method number {n} twice." for n in range(200))
    assert distill(f"summarise this\n{document}") == []


def test_vectors_from_another_model_are_not_used():
    class Other:
        name = "another/model"

        def embed(self, text):
            raise AssertionError("the weights know nothing of this model")

    assert distill("Prices are stored in cents, not dollars.", embedder=Other())


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from(["", "no, ", "ok so ", "wtf, ", "remember that ", "that's wrong, ", "No. "]),
    st.sampled_from(["never", "NEVER", "don't", "dont ever", "do not", "we should not", "we dont"]),
    st.sampled_from([" use npm", " commit secrets", ", under any circumstances, use npm"]),
    st.sampled_from(["", "!!", " please", ", fix it", " because it's slow", ", ok?"]),
)
def test_a_negation_is_never_lost(opening, negation, deed, closing):
    for statement in statements(opening + negation + deed + closing):
        assert re.search(r"\b(never|not|don't)\b.* (use|commit)", statement, re.IGNORECASE)


_PIECES = ["never use ", "remember that", "remember:", "it", "`", '"', "\n", "- ", ". ", ", ", "?"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*_PIECES, "in a/{b/ ", "记住"]) | st.text(max_size=6)).map("".join)
)
def test_any_text_gives_only_verbatim_quotes_and_one_line_statements(text):
    for draft in LocalDistiller(None).distill(Chunk([Event("1", "human", text)])):
        assert draft.quote in text
        assert len(draft.statement.splitlines()) == 1
