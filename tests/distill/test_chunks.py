import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_app.distill.chunks import size, split
from memory_app.transcripts.events import Event

texts = st.text(alphabet="ab .\n。", max_size=120)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(texts, texts), max_size=8), st.integers(1, 80))
def test_chunks_fit_and_lose_nothing(contents, characters):
    events = [Event(str(n), "tool", text, command=cmd) for n, (text, cmd) in enumerate(contents)]
    chunks = list(split(events, characters))
    pieces = [piece for chunk in chunks for piece in chunk]
    assert all(sum(map(size, chunk)) <= characters for chunk in chunks)
    assert list(dict.fromkeys(piece.id for piece in pieces)) == [event.id for event in events]
    for event in events:
        own = [piece for piece in pieces if piece.id == event.id]
        assert "".join(piece.text for piece in own) == event.text
        assert "".join(piece.command for piece in own) == event.command


def test_a_long_turn_is_cut_between_sentences():
    text = "This is the background to it all. Never use npm in here."
    chunks = split([Event("1", "human", text)], 45)
    assert [chunk[0].text for chunk in chunks][-1] == "Never use npm in here."


def test_a_long_edit_keeps_its_paths_once():
    chunks = split([Event("1", "tool", "x" * 50, paths=("a.py",))], 20)
    assert [path for chunk in chunks for piece in chunk for path in piece.paths] == ["a.py"]


def test_a_chunk_size_of_nothing_is_refused():
    with pytest.raises(ValueError, match="at least one"):
        list(split([], 0))
