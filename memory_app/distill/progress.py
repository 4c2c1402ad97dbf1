"""Read how far a session's work has got: what was checked, and what is said to be left."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memory_app.transcripts.events import ASK_USER, Event

_CHECK = re.compile(
    r"(?:\w+=\S+ |env |timeout \d+ |(?:uv|poetry|pdm|pipenv) run |(?:bundle|pnpm) exec |npx )*"
    r"(?:\S*/)?(?:python[\d.]* (?:-m )?)?"
    r"(?:pytest|unittest|tox|nox|mypy|pyright|ruff check|flake8|jest|vitest|tsc|eslint|rspec"
    r"|rubocop|phpunit|ctest|xcodebuild|playwright test|manage\.py (?:test|check)|node --test"
    r"|(?:npm|pnpm|yarn|bun|deno|make|just|mise|cargo|go|dotnet|mvnw?|gradlew?|swift|mix|flutter)"
    r"(?: (?!add|install)\S+){0,3}? (?:test|check|lint|build|type-?check|clippy|vet|verify))"
    r"(?![\w./])"
)
_ONE_COMMAND = re.compile(r"""(?:'[^']*'|"[^"]*"|>&|[^|;&\n])+""")
_REDIRECTION = re.compile(r"\s+[\d&]?>.*")
_HIDES_STATUS = re.compile(r"[|;\n]")  # it is then that of `tail`, or whatever ran last
_COUNT = re.compile(r"(?<![\w.])(\d+) (?:tests? )?((?:pass|fail)(?:ed|ing)?|errors?)\b")
_BROKEN = re.compile(r"^(?:FAIL|FAILED|error(?:\[\w+\])?:)|\berror TS\d+|BUILD FAILED", re.M)
_SOUND = re.compile(r"^(?:ok\s|OK$|PASS\b|Success|All checks passed)|BUILD SUCCE", re.M)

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
_OUT_OF_QUOTA = re.compile(r"^API Error|^You(?:'ve| have) (?:hit|reached) your .{0,20}limit")
_CARRYING_ON = re.compile(
    r"(?:Now \w+ing|(?:Now,? )?(?:let me|I'll|I will) "
    r"(?!know|leave|keep|remember|stop|wait|use)\w+)\b"
    r"|(?:Which|(?:Want|Shall|Should|Ready)\b.{0,20}\b(?:continue|proceed))\b.*\?$",
    re.IGNORECASE,
)
_OPTIONAL = re.compile(
    r"\b(?:optional\w*|if you|would you|want me|could|consider)\b|^(?:none|if)\b", re.I
)
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


@dataclass(frozen=True, slots=True)
class Check:
    command: str
    ok: bool | None  # None if neither the exit status nor the output tells
    counts: str  # such as "2 failed, 40 passed"
    stale: bool  # files were edited afterwards


def checks_run(events: Sequence[Event]) -> list[Check]:
    """The last result of each kind of test, lint or build command, newest first."""
    latest: dict[str, Check] = {}
    edited_since = False
    for event in reversed(events):
        edited_since = edited_since or bool(event.paths)
        if event.signal or event.tool == ASK_USER:
            continue
        parts = [
            (match, event.command[part.end() :])
            for part in _ONE_COMMAND.finditer(event.command)
            if (match := _CHECK.match(" ".join(part[0].split())))
        ]
        # A later run of the same program stands for the earlier ones, whatever its arguments.
        if fresh := [match[0] for match, _ in parts if match[0] not in latest]:
            command = " && ".join(_REDIRECTION.sub("", match.string) for match, _ in parts)
            status = None if _HIDES_STATUS.search(parts[0][1].strip()) else event.ok
            check = _check(command, status, event.text, stale=edited_since)
            latest |= dict.fromkeys(fresh, check)
    return [c for c in dict.fromkeys(latest.values()) if not (c.stale and c.ok is None)]


def _check(command: str, status: bool | None, output: str, *, stale: bool) -> Check:
    counts = {word: int(number) for number, word in _COUNT.findall(output) if int(number)}
    broken = _BROKEN.search(output) or {"error", "errors"} & counts.keys()
    if any(word.startswith("fail") for word in counts) or (status is None and broken):
        status = False
    elif status is None and (counts or _SOUND.search(output)):
        status = True
    return Check(command, status, ", ".join(f"{n} {word}" for word, n in counts.items()), stale)


def breaks_off(text: str) -> bool:
    """Whether an agent's last message ends on a usage limit, a next move or a choice."""
    closing = sentences(_FENCE.sub("", text)[-400:])[-1]
    return bool(_OUT_OF_QUOTA.search(text[:200]) or _CARRYING_ON.match(closing))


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
