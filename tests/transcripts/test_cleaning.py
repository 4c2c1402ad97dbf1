import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.redaction import HARMLESS, SECRETS, invent, survives
from memory_app.transcripts.cleaning import TEXT_LIMITS, clean_event, timestamp
from memory_app.transcripts.events import Event, NotATranscript
from memory_app.transcripts.payloads import payload, payloads
from memory_app.transcripts.reading import read_new
from memory_app.transcripts.redaction import redact
from memory_app.transcripts.served import BLOCK_BEGIN, BLOCK_END
from tests.transcripts.samples import PROMPT, STORIES, claude, claude_tool, encode, read

NOTE = "- [n-7k2m9xq4] Use pnpm. Why: one lock file."
MEMORY_FILE = f"# Team memory: shop\n> Reviewed notes.\n\n## Rules\n{NOTE}\n> 3 more were left out"
KEY = "ghp" + "_" + "aB3" * 12


def cleaned(text, role="human", **fields):
    return clean_event(Event("1", role, text, **fields)).text


@pytest.mark.parametrize("kind", SECRETS)
def test_no_part_of_a_secret_is_uploaded_wherever_the_text_is_cut(kind):
    rng = random.Random(1)
    assert not any(survives(SECRETS[kind], rng) for _ in range(5))


@pytest.mark.parametrize("value", ["CorrectHorseBattery", "Secret123<x", "Summer2026"])
def test_a_password_made_of_words_is_redacted_when_it_is_assigned(value):
    assert redact(f"password: {value}") == "password: [REDACTED]"


@pytest.mark.parametrize(("rows", "width"), [(100, 90), (1000, 1)])
def test_a_long_tables_secrets_all_go_and_its_commits_all_stay(rows, width):
    rng = random.Random(3)
    lines = [invent(f"{'x' * width},«a32»,«h40»", rng)[0] for _ in range(rows)]
    redacted = redact("\n".join(["host,password,release", *lines])).split("\n")[1:]
    assert redacted == [f"{'x' * width},[REDACTED],{line[-40:]}" for line in lines]


def test_the_survivor_check_notices_what_is_not_redacted():
    assert survives("an unnamed «a20»", random.Random(1))


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_paths_code_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_only_the_secret_is_replaced_in_non_latin_text():
    assert redact(f"İ ключ 😀 {KEY} 日本") == "İ ключ 😀 [REDACTED] 日本"


def test_colour_codes_do_not_hide_a_secret():
    assert cleaned(f"\x1b[32m{KEY}\x1b[0m", "tool") == "[REDACTED]"


@pytest.mark.parametrize("unit", ["a", "eyJ-", "://a:", "<private>", "-----BEGIN ", "- [n-"])
def test_a_megabyte_of_near_misses_is_cleaned(unit):
    """A pattern that backtracked would take hours here."""
    assert len(cleaned(unit * (1_000_000 // len(unit)), "tool")) <= TEXT_LIMITS["tool"]


def test_an_uploaded_file_that_would_take_minutes_to_redact_is_refused_by_name():
    with pytest.raises(NotATranscript, match=r"keys\.jsonl holds more than 200,000 words"):
        read([claude("user", "u1", "key=" * 2_000_000)], "keys.jsonl")


def test_overlong_ids_fit_their_columns_and_stay_distinct():
    ids = ["e" * 300 + ending for ending in "ab"]
    one, other = (clean_event(Event(each, "human", PROMPT, origin=each)) for each in ids)
    assert max(len(one.id), len(one.origin)) <= 200
    assert one.id != other.id
    assert one.origin != other.origin


def test_every_field_is_redacted():
    records = [
        *claude_tool("t1", f"Write{' ' + KEY}", {"file_path": f"{KEY}.txt", "command": KEY}, KEY),
        claude("user", "u1", KEY, gitBranch=f"fix/{KEY}"),
    ]
    sent = json.dumps(payload(read(records)))
    assert KEY not in sent
    assert sent.count("[REDACTED]") == 6


def test_the_cursor_holds_no_secret(tmp_path):
    call = claude_tool("t1", "Bash", {"command": f"deploy {KEY}"}, "")[0]
    queued = {"type": "queue-operation", "operation": "enqueue", "content": KEY}
    (tmp_path / "s.jsonl").write_bytes(encode([call, queued]))
    saved = json.dumps(read_new(tmp_path / "s.jsonl", None)[1])
    assert (KEY in saved, saved.count("[REDACTED]")) == (False, 2)


@pytest.mark.parametrize("filler", ["line\n", "word "])
def test_bulky_output_keeps_its_start_and_its_end(filler):
    text = cleaned("START " + filler * 10_000 + "1 failed", "tool")
    assert text.startswith("START")
    assert text.endswith("1 failed")
    assert len(text) <= TEXT_LIMITS["tool"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>x\ny</private> b", "a b"),
        ("a <PRIVATE>x</Private> b <private>y</private>", "a b"),
        ("a <private>x <private>y</private> z</private> b", "a b"),
        ("a <private>never closed", "a"),
        ("The `<private>` tag. No floats.", "The `<private>` tag. No floats."),
        ("We `strip <private> tags` here", "We `strip <private> tags` here"),
        ("`<private>` hides <private>x</private> b", "`<private>` hides b"),
        ("Run `login <private>x</private>` b", "Run `login ` b"),
        ("`a` <private> x `b`", "`a`"),
        ("a <private>the `</private>` tag x</private> b", "a b"),
        ("a <pri\0vate>x</private>", "a"),
    ],
)
def test_private_spans_are_removed(text, left):
    assert " ".join(cleaned(text).split()) == left


@pytest.mark.parametrize("story", STORIES)
def test_a_private_session_has_nothing_to_upload(story):
    content = encode(STORIES[story]).replace(b"Use pnpm", b"<private-session> Use pnpm")
    session = read(content)
    assert (session.private, session.events, list(payloads(session))) == (True, [], [])


def test_a_session_stays_private_in_later_reads(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes(encode([claude("user", "u1", "<private-session>")]))
    _, cursor = read_new(path, None)
    path.write_bytes(path.read_bytes() + encode([claude("user", "u2", PROMPT)]))
    (session,), _ = read_new(path, cursor)
    assert (session.private, session.events) == (True, [])


@pytest.mark.parametrize(
    ("prompt", "private"),
    [("What does `<private-session>` do?", False), ("`<private-session>`", True)],
)
def test_the_session_tag_in_backticks_is_a_mention_unless_it_stands_alone(prompt, private):
    assert read([claude("user", "u1", prompt)]).private == private


def test_only_a_person_can_make_a_session_private():
    assert not read(claude_tool("t1", "Read", {}, "Type <private-session> to opt out")).private


@pytest.mark.parametrize(
    "served",
    [
        NOTE,
        MEMORY_FILE,
        f"{BLOCK_BEGIN}\nAny text\n{BLOCK_END}",
        "\n".join(f"  {n}→{line}" for n, line in enumerate(MEMORY_FILE.split("\n"))),
        f"AGENTS.md:12:{NOTE}",
        f"> {NOTE}",
    ],
)
def test_served_memory_is_removed_and_a_persons_words_stay(served):
    text = cleaned(f"You said:\n{served}\nBut [n-7k2m9xq4] is wrong.")
    assert " ".join(text.split()) == "You said: But [n-7k2m9xq4] is wrong."


@pytest.mark.parametrize(
    "fields",
    [
        {"tool": "mcp__team-memory__memory_fetch"},
        {"tool": "memory_search"},
        {"tool": "Bash", "command": "cd app && python3 ~/bin/memory.pyz search pnpm"},
    ],
)
def test_output_of_our_own_tools_is_dropped(fields):
    assert cleaned('{"statement": "Use pnpm"}', "tool", **fields) == ""
    assert cleaned("Use pnpm", "tool", tool="Bash", command="cat memory.md") == "Use pnpm"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2026-12-01T10:00:00+01:00", "2026-12-01T09:00:00.000Z"),
        (1796115600000, "2026-12-01T09:00:00.000Z"),
        *[(odd, None) for odd in ("2026-13-01T09:00:00Z", "9999-12-31T23:59-23:00", 1e99, [])],
    ],
)
def test_times_are_utc_or_absent(value, expected):
    assert timestamp(value) == expected


FRAGMENTS = [
    *(invent(template, random.Random(2))[0] for template in SECRETS.values()),
    *HARMLESS,
    *(NOTE, MEMORY_FILE, BLOCK_BEGIN, BLOCK_END, "<private>", "</private>", "\0", "\ud800"),
    *("word " * 150, "line\n" * 150) * 10,
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12), st.sampled_from([" ", "\n"]))
def test_cleaning_again_changes_nothing(fragments, joint):
    once = clean_event(Event("1", "tool", joint.join(fragments)))
    assert clean_event(once) == once
