"""Read the corpus: a file per label, a turn per line.

A line that starts with `! ` was typed after stopping the agent, ` ¶ ` is a line break, and
«guillemets» mark the lasting part of a turn that also says other things.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memory_app.distill.fallback.features import Turn
from memory_app.distill.fallback.sentences import Sentence, sentences

CORPUS = Path(__file__).with_name("corpus")


@dataclass(frozen=True, slots=True)
class Example:
    sentence: Sentence
    turn: Turn
    label: str  # a kind, or "none"


def read_examples() -> list[Example]:
    return [
        example
        for path in sorted(CORPUS.glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if not line.startswith("# ")
        for example in _examples(line, label=path.stem.partition("-")[0])
    ]


def _examples(line: str, label: str) -> Iterator[Example]:
    marked = line.removeprefix("! ").replace(" ¶ ", "\n")
    text = marked.replace("«", "").replace("»", "")
    start, end = (marked.index("«"), marked.index("»") - 1) if "«" in marked else (0, len(text))
    turn = Turn(sentences(text), stopped_agent=line.startswith("! "))
    for sentence in turn.sentences:
        lasting = sentence.start < end and sentence.end > start
        yield Example(sentence, turn, label if lasting else "none")
