"""The model-written pairs of corpus.txt."""

from collections.abc import Iterator
from pathlib import Path

CORPUS = Path(__file__).with_name("corpus.txt")
MARKS = {"!": "contradiction", "~": "compatible"}


def written_pairs() -> Iterator[tuple[str, str, str]]:
    """Yield two statements and their label."""
    for group in CORPUS.read_text(encoding="utf-8").split("\n\n")[1:]:
        rule, *lines = group.strip().splitlines()
        repeats = [rule, *(line[2:] for line in lines if line[0] == "=")]
        for at, repeat in enumerate(repeats, 1):
            yield from ((repeat, other, "duplicate") for other in repeats[at:])
            yield from ((repeat, line[2:], MARKS[line[0]]) for line in lines if line[0] != "=")
