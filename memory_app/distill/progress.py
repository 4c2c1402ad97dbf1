"""Read how far a session's work has got: what was checked, and what is said to be left."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_app.transcripts.events import Event

_CHECK = re.compile(
    r"(?:\w+=\S+ )*(?:timeout \d+ |(?:uv|poetry|pdm|pipenv) run |bundle exec |npx |bunx |pnpm exec )*"
    r"(?:\S*/)?(?:python[\d.]* (?:-m )?)?"
    r"(?:pytest|unittest|tox|nox|mypy|pyright|ruff check|flake8|jest|vitest|tsc|eslint|rspec|rubocop"
    r"|phpunit|ctest|xcodebuild|playwright test|manage\.py (?:test|check)|node --test"
    r"|(?:npm|pnpm|yarn|bun|deno|make|just|cargo|go|dotnet|mvnw?|gradlew?|swift|mix|flutter|zig)"
    r"(?: (?!add|install)\S+){0,3}? (?:test|check|lint|build|type-?check|clippy|vet|verify))(?![\w./])"
)
_NEXT_COMMAND = re.compile(r"&&|\|\||[;|\n]")
_REDIRECTION = re.compile(r"\s+[\d&]?>.*")
_COUNT = re.compile(r"(?<![\w.])(\d+) (?:tests? )?(passed|failed|passing|failing|errors?)\b")
_BROKEN = re.compile(r"^(?:FAIL|FAILED|error(?:\[\w+\])?:)|\berror TS\d+|BUILD FAILED", re.M)

_LEFT = (
    r"(?:what(?:'s| is) )?(?:still )?(?:remaining|remains|left(?: to do)?|to[ -]?dos?|outstanding"
    r"|pending|open (?:items|issues|questions)|next(?: steps?| up)?|not (?:yet )?done|blockers?)"
    r"(?: (?:work|items?|tasks?|steps?|issues?|to do))?"
)
_HEADING = re.compile(rf"\W*{_LEFT}\s*(?::\s*(?P<item>.*))?", re.IGNORECASE)
_BULLET = re.compile(r"(?P<indent>\s*)(?:[-*•]|\d+[.)])\s+(?P<box>\[[ xX]\]\s*)?(?P<item>.+)")
_ADMISSION = re.compile(
    r"\b(?:still (?:fail(?:s|ing)?|needs?|broken|missing|to do|have to)|not yet \w+ed"
    r"|(?:I|we) (?:haven't|have not|didn't|did not) .{0,60}\byet|remains? to be"
    r"|(?:is|are)(?: not|n't) (?:done|finished|implemented|wired)|next,? I(?:'ll| will))\b",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(r"\b(?:optional\w*|if you|would you|want me|could|consider)\b|^none\b", re.I)
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


@dataclass(frozen=True, slots=True)
class Check:
    command: str
    ok: bool
    counts: str  # such as "2 failed, 40 passed"
    stale: bool  # files were edited afterwards


def checks_run(events: Sequence[Event]) -> list[Check]:
    """The last result of each kind of test, lint or build command, newest first."""
    latest: dict[str, Check] = {}
    edited_since = False
    for event in reversed(events):
        edited_since = edited_since or bool(event.paths and event.ok is not False)
        if event.signal or event.ok is None:
            continue
        parts = (" ".join(part.split()) for part in _NEXT_COMMAND.split(event.command))
        found = [match for part in parts if (match := _CHECK.match(part))]
        # A later run of the same program stands for the earlier ones, whatever its arguments.
        fresh = [match for match in found if match[0] not in latest]
        if fresh:
            command = " && ".join(_REDIRECTION.sub("", match.string) for match in found)
            check = _check(command, event, stale=edited_since)
            latest |= {match[0]: check for match in fresh}
    return list(dict.fromkeys(latest.values()))


def _check(command: str, event: Event, *, stale: bool) -> Check:
    counts = {word: int(number) for number, word in _COUNT.findall(event.text) if int(number)}
    # A pipe into `tail` hides the exit status, so the output has a say too.
    failed = any(not word.startswith("pass") for word in counts) or _BROKEN.search(event.text)
    summary = ", ".join(f"{number} {word}" for word, number in counts.items())
    return Check(command, bool(event.ok) and not failed, summary, stale)


def open_items(text: str) -> list[str]:
    """What a message says is left to do. Offers and suggestions are not."""
    items = _left(_FENCE.sub("", text).replace("**", "").replace("’", "'").splitlines())
    return list(dict.fromkeys(item.strip(" .:") for item in items if not _OPTIONAL.search(item)))


def _left(lines: list[str]) -> Iterator[str]:
    listing = False
    for line in filter(str.strip, lines):
        bullet = _BULLET.fullmatch(line)
        if heading := _HEADING.fullmatch(line.strip()):
            listing = not heading["item"]
            if heading["item"]:
                yield heading["item"]
        elif bullet and (bullet["box"] or listing):
            if "x" not in (bullet["box"] or "").lower() and len(bullet["indent"]) < 2:
                yield bullet["item"]
        else:
            listing = listing and line[0].isspace()
            for sentence in sentences(bullet["item"] if bullet else line):
                if (inline := _HEADING.fullmatch(sentence)) and inline["item"]:
                    yield inline["item"]
                elif _ADMISSION.search(sentence):
                    yield sentence


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text.strip())
