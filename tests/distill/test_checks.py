from dataclasses import replace

import pytest

from memory_app.distill.checks import verified
from memory_app.distill.drafts import Chunk, Draft, Known
from memory_app.transcripts.events import ASK_USER, Event

KNOWN = [Known("n-aaaaaaaa", "Lint with tools/lint.sh."), Known("c-bbbbbbbb", "Be tidy.", True)]


def check(event, statement="Use pnpm.", earlier=(), **fields):
    if isinstance(event, str):
        event = Event("e1", "human", event)
    draft = replace(Draft(statement, "invariant", "a/b", event.text, "e1", 0.5), **fields)
    return verified([draft], Chunk([event], earlier, nearest=lambda text: KNOWN))


def test_a_rewrapped_quote_is_restored_to_what_was_written():
    [draft] = check("ok. we’re on\n  pnpm now, thanks", quote="we're on pnpm now")
    assert draft.quote == "we’re on\n  pnpm now"


@pytest.mark.parametrize(
    "fault",
    [{"quote": "use yarn"}, {"quote": ""}, {"quote": "."}, {"event_id": "e2"}, {"statement": " "}],
)
def test_no_quote_no_draft(fault):
    assert check("use pnpm.", **fault) == []


def test_context_is_not_evidence_a_second_time():
    earlier = [Event("e0", "human", "use pnpm")]
    assert check("go on", earlier=earlier, event_id="e0", quote="use pnpm") == []


@pytest.mark.parametrize("role", ["tool", "assistant"])
@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"kind": "environment"}, True),
        ({"kind": "incident"}, True),
        ({"kind": "rejected"}, True),
        ({"kind": "invariant"}, False),
        ({"kind": "commitment"}, False),
        ({"kind": "environment", "statement": "Always use pnpm."}, False),
        ({"kind": "environment", "statement": "The lead wants pnpm."}, False),
        ({"kind": "environment", "statement": "Run `pnpm --color=always`."}, True),
        ({"kind": "environment", "operation": "retire", "target_id": "n-aaaaaaaa"}, False),
    ],
)
def test_only_a_person_can_make_a_rule(role, fields, kept):
    drafts = check(Event("e1", role, "use pnpm"), explicit=True, **fields)
    assert [draft.explicit for draft in drafts] == ([False] if kept else [])


def test_a_persons_answer_is_evidence_but_the_agents_question_is_not():
    event = Event("e1", "tool", "pnpm everywhere", tool=ASK_USER, command="Shall I use pnpm?")
    assert check(event)
    assert not check(event, quote="use pnpm")


@pytest.mark.parametrize(
    ("operation", "target_id", "kept"),
    [
        ("update", "n-aaaaaaaa", True),
        ("update", "n-zzzzzzzz", False),
        ("supersede", "", False),
        ("retire", "c-bbbbbbbb", False),
        ("add", "n-aaaaaaaa", False),
    ],
)
def test_a_target_must_be_a_near_note(operation, target_id, kept):
    assert bool(check("use pnpm", operation=operation, target_id=target_id)) is kept


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"paths": ("src/api/**",)}, True),
        ({"paths": ("**/*.py",)}, True),
        ({"paths": ("src/{api}/*.py",)}, True),
        ({"paths": ("src/web/**",)}, False),
        ({"paths": ("src/{api,web}/**",)}, False),
        ({"paths": ("/src/api",)}, False),
        ({"statement": "Validate in views.py."}, True),
        ({"statement": "Validate input and/or output, in Node.js too."}, True),
        ({"statement": "Validate in forms.py."}, False),
        ({"statement": "Validate in `src/forms`."}, False),
        ({"reason": "See docs/validation.md."}, False),
        (
            {"reason": "tools/lint.sh checks", "operation": "update", "target_id": "n-aaaaaaaa"},
            True,
        ),
    ],
)
def test_paths_must_come_from_the_session(fields, kept):
    earlier = [Event("e0", "tool", "", paths=("src/api/views.py",))]
    assert bool(check("validate there", earlier=earlier, **fields)) is kept


@pytest.mark.parametrize(
    ("said", "statement"),
    [
        ("never push to main", "Push to main."),
        ("dont use mocks", "Always use mocks in tests."),
        ("Don’t edit the lock file", "Edit the lock file, not the manifest."),
        ("use pnpm instead of npm", "Use npm instead of pnpm."),
        ("use pnpm, not npm", "Use npm."),
        ("prefer fakes over mocks", "Use mocks."),
        ("stop adding comments", "Add comments."),
        ("always squash commits", "Never squash commits."),
        ("we no longer support IE", "Support IE."),
    ],
)
def test_a_reversed_statement_is_dropped(said, statement):
    assert check(said, statement) == []


def test_a_quote_cannot_leave_its_negation_behind():
    assert check("ok. never push to main", "Push to main.", quote="push to main") == []


@pytest.mark.parametrize(
    ("said", "statement"),
    [
        ("no, use pnpm", "Use pnpm."),
        ("no use pnpm", "Use pnpm."),
        ("dont use npm, use pnpm", "Use pnpm."),
        ("dont use mocks", "Avoid mocks."),
        ("dont use mocks", "Mocks are not allowed."),
        ("dont use mocks", "Mocks are banned."),
        ("never push to main", "Push only to feature branches."),
        ("never push to main", "Push to a feature branch, never to main."),
        ("never mock the database in tests", "Tests use the real database."),
        ("why did you edit the lock file?", "Do not edit the lock file."),
        ("why not use the logger?", "Use the logger."),
        ("why didn't you run the tests?", "Run the tests after a change."),
        ("you didn't run the tests", "Run the tests after a change."),
        ("don't forget to run the tests", "Run the tests."),
        ("don't commit without running tests", "Run the tests before you commit."),
        ("always run tests before you commit", "Do not commit without running tests."),
        ("we use pnpm for installs", "Do not install with npm."),
        ("prefer fakes over mocks", "Do not use mocks."),
        ("use tabs in python, not spaces", "Never indent Python with spaces; use tabs."),
        ("iterate over the rows lazily", "Rows are read lazily."),
    ],
)
def test_a_faithful_rewording_is_kept(said, statement):
    assert check(said, statement)
