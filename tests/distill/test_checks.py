from dataclasses import replace

import pytest

from memory_app.distill.checks import verified
from memory_app.distill.drafts import Chunk, Draft, Known, Quote, Relation
from memory_app.transcripts.events import ASK_USER, Event

KNOWN = [Known("n-aaaaaaaa", "Lint with tools/lint.sh."), Known("c-bbbbbbbb", "Be tidy.", True)]


def check(event, statement="Use pnpm.", earlier=(), **fields):
    if isinstance(event, str):
        event = Event("e1", "human", event)
    draft = replace(Draft(statement, "invariant", "a/b", event.text, "e1", 0.5), **fields)
    return verified([draft], Chunk([event], earlier))


def test_a_rewrapped_quote_is_restored_to_what_was_written():
    [draft] = check("ok. we’re on\n  pnpm now, thanks", quote="we're on pnpm now")
    assert draft.quote == "we’re on\n  pnpm now"


@pytest.mark.parametrize(
    "fault",
    [{"quote": "use yarn"}, {"quote": ""}, {"quote": "."}, {"statement": " "}],
)
def test_no_quote_no_draft(fault):
    assert check("use pnpm.", **fault) == []


def test_a_miscounted_event_is_mended_only_if_the_words_occur_once():
    [draft] = check("use pnpm", event_id="e9")
    assert draft.event_id == "e1"
    assert check("use pnpm", event_id="e9", earlier=[Event("e0", "tool", "use pnpm")]) == []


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
    ],
)
def test_a_target_must_be_a_near_note(operation, target_id, kept):
    shown = tuple(Relation(known, "refines") for known in KNOWN)
    drafts = check("use pnpm", operation=operation, target_id=target_id, relations=shown)
    assert bool(drafts) is kept


@pytest.mark.parametrize(
    ("fields", "seen"),
    [
        ({"paths": ("src/api/**",)}, True),
        ({"paths": ("**/*.py",)}, True),
        ({"paths": ("src/{api}/*.py",)}, True),
        ({"paths": ("src/web/**",)}, False),
        ({"paths": ("src/{api,web}/**",)}, False),
        ({"statement": "Validate in views.py."}, True),
        ({"statement": "Validate input and/or output, in Node.js too."}, True),
        ({"statement": "Validate in forms.py."}, False),
        ({"statement": "Validate in `src/forms`."}, False),
        ({"reason": "See docs/validation.md."}, False),
        ({"reason": "tools/lint.sh checks", "relations": (Relation(KNOWN[0], "refines"),)}, True),
    ],
)
def test_a_path_that_the_session_does_not_name_is_a_warning(fields, seen):
    earlier = [Event("e0", "tool", "", paths=("src/api/views.py",))]
    [draft] = check("validate there", earlier=earlier, **fields)
    assert bool(draft.warnings) is not seen


@pytest.mark.parametrize("path", ["../api/**", "~/notes/**", "C:/code/**"])
def test_a_scope_outside_the_repository_is_refused(path):
    assert check("use pnpm", paths=(path,)) == []


@pytest.mark.parametrize(
    ("said", "statement"),
    [
        ("don't retry on 4xx", "Retry on 5xx and on time-outs."),
        ("why did you edit the lock file?", "Do not edit the lock file."),
        ("👍", "Round half-up."),
    ],
)
def test_what_a_statement_means_is_not_for_code_to_judge(said, statement):
    [draft] = check(said, statement)
    assert draft.warnings == ()


def test_the_quotes_words_with_the_opposite_negation_are_a_warning():
    [draft] = check("never push to main", "Push to main.")
    assert "opposite" in draft.warnings[0]


def test_the_persons_quote_leads_and_an_invented_one_is_left_off():
    events = [Event("e1", "assistant", "Use pnpm?"), Event("e2", "human", "Yes.")]
    more = (Quote("e2", "yes"), Quote("e2", "always"))
    draft = Draft("Use pnpm.", "invariant", "a/b", "Use pnpm", "e1", 0.5, more_quotes=more)
    [draft] = verified([draft], Chunk(events))
    assert draft.quotes == (Quote("e2", "Yes"), Quote("e1", "Use pnpm"))
