"""What holds for every agent's format."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.transcripts import reading
from memory_app.transcripts.cleaning import clean_event
from memory_app.transcripts.events import Event, NotATranscript, Session
from memory_app.transcripts.payloads import MAX_BYTES, payload, payloads
from memory_app.transcripts.reading import read_new, read_path, transcript_files
from tests.transcripts.samples import (
    AIDER,
    CURSOR,
    PROMPT,
    STORIES,
    claude,
    encode,
    read,
    read_all,
    said,
)

every_story = pytest.mark.parametrize("story", STORIES)
SAVED_AS = {
    "crlf": lambda records: encode(records).replace(b"\n", b"\r\n"),
    "cr": lambda records: encode(records).replace(b"\n", b"\r"),
    "bom": lambda records: b"\xef\xbb\xbf" + encode(records),
    "utf-16": lambda records: encode(records).decode().encode("utf-16"),
    "blank lines": lambda records: b"\n" + encode(records).replace(b"\n", b"\n \n"),
    "no last line end": lambda records: encode(records).rstrip(),
    "sorted keys, unescaped, compact": lambda records: "".join(
        json.dumps(one, sort_keys=True, ensure_ascii=False, separators=(",", ":")) + "\n"
        for one in records
    ).encode(),
    "compact": lambda records: "".join(
        json.dumps(one, separators=(",", ":")) + "\n" for one in records
    ).encode(),
    "one document": lambda records: json.dumps(records, indent=2).encode(),
    "one record a line": lambda records: (
        "[\n" + ",\n".join(map(json.dumps, records)) + "\n]"
    ).encode(),
}


@every_story
def test_each_format_tells_the_same_story(story):
    session = read(STORIES[story])
    assert session.agent == story.split()[0]
    assert session.id == "s1" or story == "generic"
    assert (said(session), said(session, "assistant"), session.skipped) == ([PROMPT], ["Done"], 0)
    failure, edit = (event for event in session.events if event.role == "tool")
    assert (failure.command, failure.ok) == ("npm test", False)
    assert edit.paths == ("app/cart.py",)


@every_story
@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_a_file_was_saved_changes_nothing(story, way, tmp_path):
    saved = SAVED_AS[way](STORIES[story])
    assert read(saved) == read(STORIES[story])
    (tmp_path / "session.jsonl").write_bytes(saved)
    assert read_new(tmp_path / "session.jsonl", None)[0] == [read(STORIES[story])]


@every_story
def test_damaged_lines_and_unknown_records_are_skipped_and_counted(story):
    records = [*STORIES[story], {"type": "from-the-future"}]
    session = read(b'half": 1}\n' + encode(records) + b"[" * 100_000 + b'\n{"type": "us')
    assert session.events == read(STORIES[story]).events
    assert session.skipped == 4


@every_story
def test_a_growing_file_gives_each_event_once_and_as_a_whole_read_does(story, tmp_path):
    path, content = tmp_path / "session.jsonl", encode(STORIES[story])
    cursor, seen = None, {}
    for size in [*range(0, len(content), 37), len(content)]:
        path.write_bytes(content[:size])
        sessions, cursor = read_new(path, json.loads(json.dumps(cursor)))
        for event in (event for session in sessions for event in session.events):
            assert event.id not in seen or story == "gemini log"  # which repeats its records
            assert seen.setdefault(event.id, event) == event
    assert list(seen.values()) == read(content).events
    assert read_new(path, cursor) == ([], cursor)


def test_only_new_lines_are_parsed(tmp_path, monkeypatch):
    path = tmp_path / "s.jsonl"
    earlier = encode(claude("user", f"u{n}", "Earlier") for n in range(100))
    path.write_bytes(earlier)
    _, cursor = read_new(path, None)
    path.write_bytes(earlier + encode([claude("user", "new", "Later")]))
    parsed = []
    monkeypatch.setattr(reading, "parse", lambda line: parsed.append(line) or json.loads(line))
    (session,), _ = read_new(path, cursor)
    assert (session.id, said(session), len(parsed)) == ("s1", ["Later"], 1)


@pytest.mark.parametrize("words", ["A", "A rewritten and much longer prompt"])
def test_a_rewritten_file_is_read_again(tmp_path, words):
    path = tmp_path / "s.jsonl"
    path.write_bytes(encode([claude("user", "u1", "The first prompt")]))
    _, cursor = read_new(path, None)
    path.write_bytes(encode([claude("user", "u2", words)]))
    assert said(read_new(path, cursor)[0][0]) == [words]


def test_a_grown_document_gives_only_its_new_events(tmp_path):
    path = tmp_path / ".aider.chat.history.md"
    path.write_bytes(AIDER)
    _, cursor = read_new(path, None)
    path.write_bytes(AIDER + b"\n#### Later  \n")
    assert [said(session) for session in read_new(path, cursor)[0]] == [["Later"]]


def test_a_huge_session_comes_in_parts_unless_it_ends_private(monkeypatch):
    records = [claude("user", f"u{n}", f"Prompt {n}") for n in range(50)]
    whole = read(records)
    monkeypatch.setattr(reading, "_PART_WEIGHT", 5000)
    parts = read_all(records)
    assert len(parts) > 1
    assert [event for part in parts for event in part.events] == whole.events
    assert read([*records, claude("user", "p", "<Private-Session>")]).events == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"name": "shop"}', "no format that we read"),
        (b"Dear diary\n", "neither"),
        (b'{\n  "sessionId": "cut short",\n', "complete JSON"),
        (bytes(range(256)), "neither"),
        (b"\xff\xfe\x00", "neither|empty"),
        (b"[" * 100_000, "neither"),
    ],
    ids=range(7),
)
def test_other_files_are_refused_by_name(content, cause):
    with pytest.raises(NotATranscript, match=f"odd.txt is not a transcript: .*({cause})"):
        read(content, "odd.txt")


def test_folders_are_expanded_to_the_files_that_may_be_transcripts(tmp_path):
    for name in ("a/s.jsonl", "a/agent.meta.json", "a/MEMORY.md", ".aider.chat.history.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = transcript_files([tmp_path, tmp_path / "a/MEMORY.md"])
    assert [path.name for path in found] == [".aider.chat.history.md", "s.jsonl", "MEMORY.md"]


def test_paths_are_relative_to_the_checkout_when_work_began_in_a_subfolder(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "app").mkdir()
    content = encode(STORIES["claude-code"]).replace(b'"/src/shop"', b'"/src/shop/app"')
    (tmp_path / "s.jsonl").write_bytes(content.replace(b"/src/shop", bytes(tmp_path)))
    (session,) = read_path(tmp_path / "s.jsonl")
    assert [event.paths for event in session.events if event.paths] == [("app/cart.py",)]


@every_story
def test_what_inspect_prints_reads_back_the_same(story):
    body = payload(read(STORIES[story]))
    assert payload(read([body])) == body


@pytest.mark.parametrize(
    ("count", "text"), [(4001, "x"), (40, "я" * 40_000)], ids=["many", "large"]
)
def test_payloads_keep_to_the_limits_and_only_the_last_ends(count, text):
    events = [Event(str(n), "human", text) for n in range(count)]
    bodies = list(payloads(Session("codex", "s1", ended=True, events=events)))
    assert [body["ended"] for body in bodies] == [False, False, True]
    assert all(len(json.dumps(body)) <= MAX_BYTES for body in bodies)
    assert [one["id"] for body in bodies for one in body["events"]] == [e.id for e in events]


def _slots(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])


ODD = st.sampled_from(
    [None, True, -1, 10**30, 1e999, "", "a\0b", "\ud800", "{", "0001-01-01T00:00+23:00", [], {}]
)
ODD_JSON = st.recursive(
    ODD,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "id", "answers"]), inner, max_size=2)
    ),
    max_leaves=4,
)
SEEDS = [*STORIES.values(), CURSOR, [payload(read(STORIES["claude-code"]))]]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(
    st.sampled_from(range(len(SEEDS))),
    st.lists(st.tuples(st.integers(0, 999), ODD_JSON), min_size=1, max_size=6),
)
def test_values_of_any_type_anywhere_give_storable_events_or_a_refusal(seed, changes):
    records = json.loads(json.dumps(SEEDS[seed]))
    slots = list(_slots(records))
    for place, value in changes:
        holder, key = slots[place % len(slots)]
        holder[key] = value
    try:
        sessions = read_all(records)
    except NotATranscript:
        return
    for session in sessions:
        sent = json.dumps([payload(session), session.cwd, session.remote], ensure_ascii=False)
        assert b"\\u0000" not in sent.encode()
        assert [clean_event(event) for event in session.events] == session.events
